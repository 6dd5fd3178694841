// The controls of the fit.
import type { Missing } from 'tfjs-pca';
import { mostComponents, type Settings } from './analysis.js';
import { type Backend, BACKEND_NAMES, BACKENDS } from './backends.js';
import type { Table } from './csv/table.js';
import { byId } from './dom.js';
import { countOf } from './format.js';

const form = byId<HTMLFormElement>('settings');
const backend = byId<HTMLSelectElement>('backend');
const k = byId<HTMLInputElement>('k');
const scale = byId<HTMLInputElement>('scale');
const whiten = byId<HTMLInputElement>('whiten');
const missing = byId<HTMLSelectElement>('missing');

const DEFAULT_COMPONENTS = 18;

/** The last valid k that the visitor typed for this data set. */
let typedCount: number | undefined;

export function setUpSettingsPanel(onChange: () => void): void {
  backend.append(...BACKEND_NAMES.map((name) => new Option(BACKENDS[name].title, name)));
  // It runs nearly everywhere and has no shaders to compile, so the first plots come quickly.
  backend.value = 'wasm';
  k.addEventListener('input', () => {
    if (k.validity.valid) typedCount = k.valueAsNumber;
  });
  // A field's `change` comes only as it loses the focus, in the middle of a tap on something else.
  form.addEventListener('input', onChange);
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    onChange();
  });
}

export function resetSettings(shouldScale: boolean): void {
  typedCount = undefined;
  k.max = '';
  k.valueAsNumber = DEFAULT_COMPONENTS;
  scale.checked = shouldScale;
  missing.selectedIndex = 0;
  byId('missing-field').hidden = true;
}

/** Adapts the controls to the table, and gives what they say. */
export function settingsFor(table: Table): Settings {
  const { missingCells, incompleteRows } = table;
  byId('missing-field').hidden = missingCells === 0;
  byId('missing-count').textContent =
    `${countOf(missingCells, 'missing cell')}, in ${countOf(incompleteRows, 'row')}`;
  const method = missingCells > 0 ? (missing.value as Missing) : 'error';

  limitComponents(mostComponents(table, method), method);
  k.ariaInvalid = String(!k.validity.valid);
  if (!k.validity.valid) throw new Error(`For this table, k must be a whole number from 1 to ${k.max}.`);
  return {
    backend: backend.value as Backend,
    nComponents: k.valueAsNumber,
    scale: scale.checked,
    whiten: whiten.checked,
    missing: method,
  };
}

/** Only a new limit changes k. What is typed against the present one stays, to be corrected. */
function limitComponents(most: number, method: Missing): void {
  if (k.max === String(most)) return;
  k.max = String(most);
  // An estimate may not converge with k near the number of columns.
  const usual = Math.min(DEFAULT_COMPONENTS, method === 'estimate' ? Math.ceil(most / 2) : most);
  k.valueAsNumber = Math.min(typedCount ?? usual, most);
}
