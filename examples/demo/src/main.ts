import { type Analysis, analyze } from './analysis.js';
import { readTable, type Table } from './csv/read-table.js';
import { writeScores } from './csv/write-scores.js';
import { clearDataNotes, currentSource, describeTable, readOptions, setUpDataPanel } from './data-panel.js';
import { byId, saveFile } from './dom.js';
import { showFailure, startJob } from './jobs.js';
import { resetSettings, settingsFor, setUpSettingsPanel } from './settings-panel.js';
import { timeBackends } from './timing.js';
import { hideResults, showResults } from './views/results.js';
import { showValidation } from './views/summary.js';
import { addTiming, clearTimings } from './views/timings.js';

let table: Table | undefined;
let analysis: Analysis | undefined;

function fit(): void {
  startJob('Fitting', async (task) => {
    try {
      if (!table) {
        const bytes = new Uint8Array(await currentSource().read());
        task.signal.throwIfAborted();
        table = readTable(bytes, readOptions());
        describeTable(table);
      }
      analysis = await analyze(table, settingsFor(table), task);
      showResults(analysis);
    } catch (error) {
      // The old plots would pass for the result of the new settings.
      analysis = undefined;
      hideResults();
      throw error;
    }
  });
}

function readAndFit(): void {
  table = undefined;
  clearDataNotes();
  fit();
}

function validate(): void {
  startJob('Validating', async (task) => {
    if (analysis) showValidation(await analysis.pca.validate(analysis.table.rows, task));
  });
}

function time(): void {
  const [rows, columns] = byId<HTMLSelectElement>('timing-size').value.split('x').map(Number);
  startJob('Timing', async (task) => {
    clearTimings();
    for await (const timing of timeBackends(rows, columns, task)) addTiming(timing);
  });
}

function saveScores(): void {
  // Without a byte-order mark, Excel does not read labels as UTF-8.
  if (analysis)
    saveFile('scores.csv', 'text/csv', `\uFEFF${writeScores(analysis.scores, analysis.table.label)}`);
}

function saveModel(): void {
  try {
    if (analysis) saveFile('model.json', 'application/json', JSON.stringify(analysis.pca));
  } catch (error) {
    // A very large model does not fit in a string.
    showFailure(error);
  }
}

byId('validate').addEventListener('click', validate);
byId('time').addEventListener('click', time);
byId('download-scores').addEventListener('click', saveScores);
byId('download-model').addEventListener('click', saveModel);
setUpSettingsPanel(fit);
setUpDataPanel(() => {
  resetSettings(currentSource().scale);
  readAndFit();
}, readAndFit);
