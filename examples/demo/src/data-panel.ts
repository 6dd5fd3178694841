// The controls that choose the data and say how to read it.
import type { ReadOptions, Table } from './csv/read-table.js';
import { byId, create } from './dom.js';
import { formatCount } from './format.js';
import { BUNDLED, fileSource, type Source } from './sources.js';

const dataset = byId<HTMLSelectElement>('dataset');
const picker = byId<HTMLInputElement>('file');
const fileOptions = byId('file-options');
const labelColumn = byId<HTMLSelectElement>('label-column');
const notes = byId('data-notes');

const sources = { ...BUNDLED };
const ownFile = new Option('', 'file');
// A column's name is never empty and never padded, so neither value can clash with one.
const AUTOMATIC = '';
const NO_LABEL = ' ';

export const currentSource = (): Source => sources[dataset.value];

export function setUpDataPanel(onNewSource: () => void, onNewOptions: () => void): void {
  const changeSource = () => {
    fileOptions.hidden = dataset.value !== ownFile.value;
    fileOptions.querySelectorAll('select').forEach((select) => (select.value = AUTOMATIC));
    listColumns([]);
    onNewSource();
  };
  const openFile = (file: File | undefined) => {
    if (!file) return;
    sources[ownFile.value] = fileSource(file);
    ownFile.text = file.name;
    dataset.append(ownFile);
    dataset.value = ownFile.value;
    changeSource();
  };

  dataset.append(...Object.entries(BUNDLED).map(([name, { title }]) => new Option(title, name)));
  dataset.addEventListener('change', changeSource);
  fileOptions.addEventListener('change', onNewOptions);
  picker.addEventListener('change', () => {
    openFile(picker.files?.[0]);
    // Otherwise picking the same file again, once corrected, would raise no event.
    picker.value = '';
  });
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    event.preventDefault();
    openFile(event.dataTransfer?.files[0]);
  });
  changeSource();
}

export function readOptions(): ReadOptions {
  const chosen = (id: string) => byId<HTMLSelectElement>(id).value || undefined;
  return {
    separator: chosen('separator'),
    firstLine: chosen('first-line') as ReadOptions['firstLine'],
    decimalMark: chosen('decimal-mark') as ReadOptions['decimalMark'],
    labelColumn: labelColumn.value === NO_LABEL ? null : chosen('label-column'),
  };
}

export function clearDataNotes(): void {
  notes.replaceChildren();
}

export function describeTable({ rows, featureNames, columnNames, label, leftOut }: Table): void {
  const { credit } = currentSource();
  const shape = `${formatCount(rows.length)} samples × ${formatCount(featureNames.length)} features`;
  const lines = [`${shape}, ${label ? `labelled by “${label.name}”` : 'without labels'}.`];
  if (leftOut.length > 0) lines.push(`Left out: ${leftOut.join(', ')}.`);
  if (credit) lines.push(`Data: ${credit}, as shipped with scikit-learn.`);
  notes.replaceChildren(...lines.map((line) => create('li', {}, line)));
  listColumns(columnNames);
}

function listColumns(names: string[]): void {
  const chosen = labelColumn.value;
  const choices = [['Automatic', AUTOMATIC], ['None', NO_LABEL], ...names.map((name) => [name, name])];
  labelColumn.replaceChildren(
    ...choices.map(([text, value]) => new Option(text, value, false, value === chosen)),
  );
}
