// Saves a KernelPCA of each kernel, with its outputs, in test/fixtures/kernel-<version>, as JSON and as bytes. It
// replaces no file, since those stand for what earlier releases wrote.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { KernelPCA } from 'tfjs-pca';

const training = Array.from({ length: 9 }, (_, i) => [10 + i / 2, (i * i) % 7, (5 * i) % 4]);
const others = [training[2], [11, 0.25, 2.5], [9, 7, -1]];
const records = training.map(([x, y, z]) => ({ x, y, z }));
const kernelValues = (rows: number[][]) =>
  rows.map((x) => training.map((y) => Math.exp(-Math.hypot(...x.map((value, j) => value - y[j])))));

const models = {
  rbf: await KernelPCA.fit(records, { nComponents: 3, gamma: 0.5 }),
  'rbf-with-small-gamma': await KernelPCA.fit(training, { nComponents: 2, gamma: 1e-3, sampleShape: [3, 1] }),
  poly: await KernelPCA.fit(training, { nComponents: 3, kernel: 'poly' }),
  'poly-with-fractional-degree': await KernelPCA.fit(training, {
    nComponents: 2,
    kernel: 'poly',
    degree: 1.5,
  }),
  cosine: await KernelPCA.fit(training, { kernel: 'cosine' }),
  linear: await KernelPCA.fit(training, { nComponents: 4, kernel: 'linear' }),
  precomputed: await KernelPCA.fit(kernelValues(training), { nComponents: 2, kernel: 'precomputed' }),
};

for (const [name, model] of Object.entries(models)) {
  const saved = model.toJSON();
  const rows = model.kernel === 'precomputed' ? kernelValues(others) : others;
  const folder = new URL(`../../test/fixtures/kernel-${saved.version}/`, import.meta.url);
  mkdirSync(folder, { recursive: true });
  const fixture = JSON.stringify({ saved, rows, transformed: model.transform(rows) });
  for (const [file, contents] of [
    [`${name}.json`, fixture],
    [`${name}.safetensors`, model.toBytes()],
  ] as const)
    if (!existsSync(new URL(file, folder))) writeFileSync(new URL(file, folder), contents);
}
