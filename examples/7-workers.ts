// Fits a file that is never in memory whole. Each worker summarizes a share of it, and the summaries are merged.
import assert from 'node:assert';
import { appendFileSync, rmSync } from 'node:fs';
import { Piscina } from 'piscina';
import { IncrementalPCA } from 'tfjs-pca';
import { outputPath } from './support.js';

// Rows of raw float32. Column j is a wave of its own frequency, with the variance 1 / (j + 1)².
const [shares, rowsPerShare, columns] = [4, 100_000, 16];
const path = outputPath('waves.f32');
rmSync(path, { force: true });
for (let share = 0; share < shares; share++) {
  const values = new Float32Array(rowsPerShare * columns).map((_, at) => {
    const [row, frequency] = [share * rowsPerShare + Math.floor(at / columns), (at % columns) + 1];
    return (Math.SQRT2 / frequency) * Math.sin((2 * Math.PI * frequency * row) / (shares * rowsPerShare));
  });
  appendFileSync(path, new Uint8Array(values.buffer));
}

const pool = new Piscina({ filename: new URL('./summarize-share.ts', import.meta.url).href, maxThreads: 2 });
const summaries = await Promise.all(
  Array.from({ length: shares }, (_, share) =>
    pool.run({ path, columns, firstRow: share * rowsPerShare, rows: rowsPerShare }),
  ),
);
await pool.destroy();
rmSync(path);

const stream = new IncrementalPCA({ nComponents: 4 });
for (const summary of summaries) stream.merge(IncrementalPCA.fromJSON(summary));
const pca = await stream.toPCA();

console.log(`${pca.nSamples} rows from ${shares} shares:\n${pca.summary()}`);
assert(
  pca.explainedVariance.every((variance, j) => Math.abs(variance * (j + 1) ** 2 - 1) < 1e-4),
  'The variances are not those of the waves.',
);
