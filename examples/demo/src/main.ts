// The page's state, and what each control makes out of date.
import { type Analysis, analyze } from './analysis.js';
import { CsvError } from './csv/csv-error.js';
import { type Layout, layOut, withRole } from './csv/layout.js';
import { readSheet } from './csv/sheet.js';
import { readTable, type Table } from './csv/table.js';
import { writeScores } from './csv/write-scores.js';
import { byId, saveFile } from './dom.js';
import { enqueue, type Job, restartWith, type Task } from './jobs.js';
import { explain } from './messages.js';
import { clearPreview, revealColumn, showPreview } from './preview/preview.js';
import { resetSettings, settingsFor, setUpSettingsPanel } from './settings-panel.js';
import { chosenDecimalMark, chosenSeparator, currentSource, setUpSourcePanel } from './source-panel.js';
import { timingJob } from './timing-panel.js';
import { clearResults, markOutdated, showResults } from './views/results.js';
import { showValidation, showVerdict } from './views/summary.js';

// Each follows from the one before, and is undefined while it is out of date.
let text: string | undefined;
let layout: Layout | undefined;
let table: Table | undefined;
let analysis: Analysis | undefined;

/** Repeats the steps that are out of date. */
async function update(task: Task): Promise<Analysis> {
  if (analysis) return analysis;
  const read = text ?? (await currentSource().read(task.signal));
  task.signal.throwIfAborted();
  text = read;
  layout ??= previewed(layOut(readSheet(text, chosenSeparator())));
  table ??= readTable(layout, chosenDecimalMark());
  const fitted = await analyze(table, settingsFor(table), task);
  task.signal.throwIfAborted();
  clearErrors();
  showResults(fitted);
  return (analysis = fitted);
}

function previewed(next: Layout): Layout {
  showPreview(next, {
    chooseHeader: (number) => changeLayout(previewed(layOut(next.sheet, number))),
    chooseRole: (column, role) => changeLayout(previewed(withRole(next, column, role))),
  });
  return next;
}

function changeSource(): void {
  text = undefined;
  clearPreview();
  clearResults();
  resetSettings(currentSource().scale);
  changeLayout(undefined);
}

function changeLayout(next: Layout | undefined): void {
  layout = next;
  table = undefined;
  refit();
}

function refit(): void {
  analysis = undefined;
  clearErrors();
  restartWith(fitJob);
  markOutdated('A new fit is under way.');
}

function clearErrors(): void {
  for (const id of ['error', 'table-error']) byId(id).textContent = '';
}

function showFitFailure(error: unknown): void {
  const isInTable = error instanceof CsvError;
  if (isInTable && error.column !== undefined) revealColumn(error.column);
  const alert = byId(isInTable ? 'table-error' : 'error');
  alert.textContent = explain(error);
  alert.scrollIntoView({ block: 'nearest' });
  markOutdated(explain(error));
}

const fitJob: Job = {
  title: 'Fitting',
  done: 'Fitted.',
  run: async (task) => void (await update(task)),
  onFailure: showFitFailure,
  onCancel: () => markOutdated('The new fit was cancelled. Press Fit.'),
};

/** Without results, it was the fit that failed. */
function showFailure(error: unknown): void {
  if (analysis) showVerdict(explain(error), 'error');
  else showFitFailure(error);
}

const validationJob: Job = {
  title: 'Validating',
  done: 'Validated.',
  async run(task) {
    const { pca, table } = await update(task);
    const validation = await pca.validate(table.rows, task);
    if (!task.signal.aborted) showValidation(validation);
  },
  onFailure: showFailure,
  onCancel: () => analysis && showVerdict('The validation was cancelled.', 'hint'),
};

function validate(): void {
  if (analysis) showVerdict('Waiting for the float64 fit…', 'hint');
  enqueue(validationJob);
}

/** Saves at once, even during a long timing, unless the results must first be brought up to date. */
function saving(save: (analysis: Analysis) => void): () => void {
  const job: Job = {
    title: 'Saving',
    done: 'Saved.',
    run: async (task) => save(await update(task)),
    onFailure: showFailure,
  };
  return () => {
    if (!analysis) return enqueue(job);
    try {
      save(analysis);
    } catch (error) {
      // A very large model does not fit in a string.
      showFailure(error);
    }
  };
}

function saveScores({ pca, table }: Analysis): void {
  // Without a byte-order mark, Excel does not read labels as UTF-8.
  saveFile('scores.csv', 'text/csv', `\uFEFF${writeScores(pca.transform(table.rows), table)}`);
}

function saveModel({ pca }: Analysis): void {
  saveFile('model.json', 'application/json', JSON.stringify(pca));
}

byId('validate').addEventListener('click', validate);
byId('download-scores').addEventListener('click', saving(saveScores));
byId('download-model').addEventListener('click', saving(saveModel));
byId('time').addEventListener('click', () => enqueue(timingJob));
setUpSettingsPanel(refit);
setUpSourcePanel({
  source: changeSource,
  separator: () => changeLayout(undefined),
  decimalMark: () => changeLayout(layout),
});
