// PCA of 8 × 8 images of handwritten digits, on the fastest backend present. Run it with `npm start`.
import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { PCA } from 'tfjs-pca';
import { useFastestBackend } from 'tfjs-pca/node';

// Quiets the start-up notes of tfjs-node.
process.env.TF_CPP_MIN_LOG_LEVEL ??= '1';
await useFastestBackend();

const csv = readFileSync(new URL('../test/data/digits.csv', import.meta.url), 'utf8');
const [, ...rows] = Papa.parse<number[]>(csv, { dynamicTyping: true, skipEmptyLines: true }).data;
const x = rows.map((row) => row.slice(0, -1)); // The last column is the label.

const start = performance.now();
// Data this small would be fitted in float64 on the CPU; 'float32' makes the backend do the work.
const pca = await PCA.fit(x, { nComponents: 10, precision: 'float32' });
const milliseconds = performance.now() - start;

console.log(pca.summary());
console.log(`\nBackend: ${pca.info.backend} (${pca.info.precision}, solver '${pca.info.solver}')`);
console.log(`Time: ${milliseconds.toFixed(0)} ms for ${pca.nSamples} × ${pca.nFeatures}`);

const validation = await pca.validate(x);
console.log('Validation against a float64 refit:', validation);
if (!validation.ok) process.exitCode = 1;

pca.dispose();
