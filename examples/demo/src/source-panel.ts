// The controls that choose the data, and say how its cells are written.
import type { DecimalMark } from './csv/cells.js';
import { byId } from './dom.js';
import { BUNDLED, fileSource, type Source } from './sources.js';

const dataset = byId<HTMLSelectElement>('dataset');
const picker = byId<HTMLInputElement>('file');
const separator = byId<HTMLSelectElement>('separator');
const decimalMark = byId<HTMLSelectElement>('decimal-mark');

const sources = { ...BUNDLED };
const ownFile = new Option('', 'file');

export const currentSource = (): Source => sources[dataset.value];
export const chosenSeparator = () => separator.value || undefined;
export const chosenDecimalMark = () => (decimalMark.value || undefined) as DecimalMark | undefined;

export function setUpSourcePanel(on: Record<'source' | 'separator' | 'decimalMark', () => void>): void {
  const changeSource = () => {
    const { credit } = currentSource();
    byId('credit').textContent = credit ? `Data: ${credit}, as shipped with scikit-learn.` : '';
    byId('file-options').hidden = dataset.value !== ownFile.value;
    separator.value = decimalMark.value = '';
    on.source();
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
  separator.addEventListener('change', on.separator);
  decimalMark.addEventListener('change', on.decimalMark);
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
