// The controls of the fit.
import type { Settings } from './analysis.js';
import { type Backend, BACKEND_NAMES, BACKENDS } from './backends.js';
import type { Table } from './csv/read-table.js';
import { byId } from './dom.js';

const form = byId<HTMLFormElement>('settings');
const backend = byId<HTMLSelectElement>('backend');
const k = byId<HTMLInputElement>('k');
const scale = byId<HTMLInputElement>('scale');
const whiten = byId<HTMLInputElement>('whiten');

const DEFAULT_COMPONENTS = 18;

export function setUpSettingsPanel(onChange: () => void): void {
  backend.append(...BACKEND_NAMES.map((name) => new Option(BACKENDS[name].title, name)));
  // It runs nearly everywhere and has no shaders to compile, so the first plots come quickly.
  backend.value = 'wasm';
  form.addEventListener('change', () => form.requestSubmit());
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    onChange();
  });
}

export function resetSettings(shouldScale: boolean): void {
  k.valueAsNumber = DEFAULT_COMPONENTS;
  scale.checked = shouldScale;
}

/** The chosen settings, after lowering k to what the table allows. */
export function settingsFor({ rows, featureNames }: Table): Settings {
  k.valueAsNumber = Math.min(k.valueAsNumber || DEFAULT_COMPONENTS, rows.length, featureNames.length);
  return {
    backend: backend.value as Backend,
    nComponents: k.valueAsNumber,
    scale: scale.checked,
    whiten: whiten.checked,
  };
}
