// Sparse matrices with no backend, beside scikit-learn's ARPACK route.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { PCA } from 'tfjs-pca';
import { runPython } from '../python.js';
import { printHeader, printRow, timed, times, varianceError } from '../timing.js';

const FOLDER = '.cache/bench';
const COUNTS = { fortunes: 50, counts: 50, noise: 50, glosses: 10, million: 20 };
const [name, report] = process.argv.slice(2) as [keyof typeof COUNTS, string];

if (!name) {
  mkdirSync(FOLDER, { recursive: true });
  printHeader(
    'Sparse matrices',
    'Data',
    'Shape',
    'Entries',
    'k',
    'scikit-learn',
    'Fit',
    'Speed-up',
    'Error',
    'Peak MiB',
    'Its transform',
    'Transform',
  );
  // A fresh process each, so that its peak memory is that of one matrix and its fits.
  for (const [name, k] of Object.entries(COUNTS)) {
    const peer = JSON.stringify(runPython('bench/sparse.py', name, `${k}`, FOLDER));
    execFileSync(process.execPath, [...process.execArgv, process.argv[1], name, peer], { stdio: 'inherit' });
  }
} else {
  const peer = JSON.parse(report);
  const read = (part: string) => readFileSync(`${FOLDER}/${name}.${part}`).buffer;
  const x = {
    data: new Float64Array(read('data')),
    indices: new Int32Array(read('indices')),
    indptr: new Int32Array(read('indptr')),
    shape: peer.shape as [number, number],
  };
  const { ms, result: pca } = await timed(() => PCA.fit(x, { nComponents: COUNTS[name] }));
  const peak = process.resourceUsage().maxRSS / 1024;
  const shape = x.shape.map((side) => side.toLocaleString('en')).join(' × ');
  const error = varianceError(pca.explainedVariance, peer);
  const transform = await timed(() => pca.transform(x));
  printRow(
    name,
    shape,
    x.data.length,
    COUNTS[name],
    peer.fit,
    ms,
    times(peer.fit / ms),
    error,
    peak,
    peer.transform,
    transform.ms,
  );
}
