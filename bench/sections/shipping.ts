// What it costs to ship a model: its file, its loading and first answer in a new process, and the code that comes with it.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { PCA } from 'tfjs-pca';
import { load } from 'tfjs-pca/runtime';
import { printHeader, printRow, timed } from '../timing.js';
import { powerLaw } from '../workloads.js';

type Model = { transform(query: Float32Array): number[] };

const [ROWS, COLUMNS, COMPONENTS] = [2000, 1536, 256];
const PROCESSES = 9;

const LOADERS: Record<string, (file: Buffer) => Model> = {
  'PCA.fromJSON': (file) => PCA.fromJSON(file.toString()),
  'PCA.fromBytes': PCA.fromBytes,
  'runtime load': load,
};

const APPS = {
  'Applies a saved model, with tfjs-pca/runtime': `import { load } from 'tfjs-pca/runtime';
    console.log(load(globalThis.bytes).transform(globalThis.query));`,
  'Fits and transforms plain arrays': `import { PCA } from 'tfjs-pca';
    console.log((await PCA.fit(globalThis.rows)).transform(globalThis.rows));`,
};

const [loader, path] = process.argv.slice(2);
if (loader) await timeLoading(LOADERS[loader], readFileSync(path));
else {
  await compareFiles();
  await compareBundles();
}

async function timeLoading(read: (file: Buffer) => Model, file: Buffer) {
  const query = Float32Array.from({ length: COLUMNS }, (_, j) => Math.sin(j));
  const start = performance.now();
  const model = read(file);
  const loaded = performance.now();
  model.transform(query);
  const first = performance.now() - loaded;
  console.log(JSON.stringify([loaded - start, first, (await timed(() => model.transform(query), 100)).ms]));
}

async function compareFiles() {
  const pca = await PCA.fit(
    { data: powerLaw(ROWS, COLUMNS), shape: [ROWS, COLUMNS] },
    { nComponents: COMPONENTS },
  );
  const files = {
    JSON: Buffer.from(JSON.stringify(pca)),
    float64: pca.toBytes(),
    float32: pca.toBytes({ dtype: 'float32' }),
  };
  printHeader(
    'A 1,536 → 256 model, in a new process',
    'File',
    'MB',
    'Loaded by',
    'Loading',
    'First query',
    'Later queries',
  );
  for (const [name, file] of Object.entries(files)) {
    writeFileSync('.cache/bench/model', file);
    for (const loader of name === 'JSON' ? ['PCA.fromJSON'] : ['PCA.fromBytes', 'runtime load']) {
      const args = [process.argv[1], loader, '.cache/bench/model'];
      const runs = Array.from({ length: PROCESSES }, (): number[] =>
        JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' })),
      );
      const medians = runs[0].map((_, i) => runs.map((run) => run[i]).sort((a, b) => a - b)[PROCESSES >> 1]);
      printRow(name, file.length / 1e6, loader, ...medians);
    }
  }
}

async function compareBundles() {
  printHeader(
    'Bundles from esbuild, in kB',
    'An app that',
    'Minified',
    'Gzipped',
    'Gzipped, without tfjs-core',
  );
  for (const [name, contents] of Object.entries(APPS)) {
    const bundle = async (external: string[]) => {
      const stdin = { contents, resolveDir: '.' };
      return (await build({ stdin, external, bundle: true, minify: true, format: 'esm', write: false }))
        .outputFiles[0].contents;
    };
    const [whole, own] = [await bundle([]), await bundle(['@tensorflow/tfjs-core'])];
    printRow(name, whole.length / 1000, gzipSync(whole).length / 1000, gzipSync(own).length / 1000);
  }
}
