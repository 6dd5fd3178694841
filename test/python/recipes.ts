// Runs the code blocks of docs/python.md, so that the page cannot drift from what is tested.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { API, ModuleKind } from '@typescript/native/sync';
import * as library from 'tfjs-pca';
import { afterAll } from 'vitest';
import page from '../../docs/python.md?raw';
import { python } from '../../scripts/python.js';

const blocksIn = (language: string) =>
  Array.from(page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms')), ([, code]) => code);

const [exportModel, importModel] = blocksIn('python');
const [loadModel, saveModel] = blocksIn('ts');

const compiler = new API();
afterAll(() => compiler.close());

const root = mkdtempSync(join(tmpdir(), 'tfjs-pca-python-'));
afterAll(() => rmSync(root, { recursive: true }));

/** Each case has a folder, since the recipes fix their files' names. */
export function fileOf(index: number, name = '') {
  const folder = join(root, `${index}`);
  mkdirSync(folder, { recursive: true });
  return join(folder, name);
}

/** One process answers all the cases, since Python is slow to start. */
function runPython(script: string, recipe: string, cases: object[]) {
  const input = JSON.stringify(cases.map((item, index) => ({ ...item, folder: fileOf(index) })));
  const args = ['-X', 'utf8', join(import.meta.dirname, script), recipe];
  return JSON.parse(execFileSync(python, args, { input, encoding: 'utf8', maxBuffer: 2 ** 26 }));
}

/** Runs a block in a case's folder. It may use the variable `pca`. */
function runTypeScript(code: string, index: number, pca?: object) {
  const modules = {
    'tfjs-pca': library,
    'node:fs/promises': { writeFile: (name, bytes) => writeFile(fileOf(index, name), bytes) },
  };
  const fetch = async (name: string) => new Response(readFileSync(fileOf(index, name), 'utf8'));
  const body = compiler.transpileModule(code, {
    compilerOptions: { module: ModuleKind.CommonJS },
  }).outputText;
  const run = new Function('exports', 'require', 'fetch', 'pca', `return (async () => {${body}})()`);
  return run({}, (name: string) => modules[name], fetch, pca);
}

export const fitInPython = (cases: object[]) => runPython('fit_models.py', exportModel, cases);
export const readInPython = (cases: object[]) => runPython('read_models.py', importModel, cases);
export const loadByRecipe = (index: number): Promise<library.PCA> =>
  runTypeScript(`${loadModel}return model;`, index);
export const saveByRecipe = (index: number, model: object): Promise<void> =>
  runTypeScript(saveModel, index, model);
