import * as tf from '@tensorflow/tfjs';
import { fromJSON, IncrementalPCA, kabsch, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { affineLayer } from 'tfjs-pca/layers';
import { useBackend } from '../backend.js';
import { loadData } from '../data-files.js';
import { python } from '../python.js';
import { printHeader, printRow, timed } from '../timing.js';
import { nameOf, synthetic, toRows } from '../workloads.js';

await useBackend('tensorflow');

/** The same numbers as a tensor, a flat array and rows. */
function inEachKind(data: Float32Array, columns: number) {
  const shape: [number, number] = [data.length / columns, columns];
  return [tf.tensor2d(data, shape), { data, shape }, toRows(data, columns)];
}

async function time(call: () => unknown) {
  const { ms } = await timed(async () => {
    const result = await call();
    if (result instanceof tf.Tensor) result.dispose();
  }, 300);
  return ms;
}

for (const workload of [synthetic(500, 20, 5), synthetic(50_000, 256, 32)]) {
  const { rows, columns, k } = workload;
  const data = loadData(workload);
  const inputs = inEachKind(data, columns);
  const mirrored = inEachKind(
    data.map((_, i) => data[i + columns - 1 - 2 * (i % columns)]),
    columns,
  );
  const tensor = inputs[0] as tf.Tensor2D;
  const pca = await PCA.fit(tensor, { nComponents: k });
  const scores = inEachKind(pca.transform({ data, shape: [rows, columns] }).data, k!);
  const batches = Array.from({ length: Math.ceil(rows / 256) }, (_, i) =>
    data.subarray(i * 256 * columns, (i + 1) * 256 * columns),
  );
  const dataset = tf.data.generator(function* () {
    for (const batch of batches) yield tf.tensor2d(batch, [batch.length / columns, columns]);
  });
  const batchesByKind = batches.map((batch) => inEachKind(batch, columns));
  const peer = { ...python('sklearn_features', workload), fit: python('sklearn_fit', workload).ms };

  printHeader(
    `Other features, ${nameOf(workload)}`,
    'Call',
    'scikit-learn or SciPy',
    'Tensor',
    'Flat array',
    'Rows',
    'Dataset',
  );
  const fits: Record<string, (x: Parameters<typeof PCA.fit>[0]) => unknown> = {
    fit: (x) => PCA.fit(x, { nComponents: k }),
    'Standardizer.fit': (x) => Standardizer.fit(x),
    'Whitener.fit': (x) => Whitener.fit(x),
    'fit to a share of 0.6': (x) => PCA.fit(x, { nComponents: 0.6 }),
    "fit with 'mle'": (x) => PCA.fit(x, { nComponents: 'mle' }),
  };
  for (const [name, fit] of Object.entries(fits)) {
    const cells = [];
    for (const x of [...inputs, dataset]) cells.push(await time(() => fit(x)));
    printRow(name, peer[name], ...cells);
  }
  const incremental = async (kind: number) => {
    const stream = new IncrementalPCA({ nComponents: k });
    for (const batch of batchesByKind) await stream.partialFit(batch[kind]);
    return stream.toPCA();
  };
  const calls: Record<string, (kind: number) => unknown> = {
    transform: (kind) => pca.transform(inputs[kind]),
    inverseTransform: (kind) => pca.inverseTransform(scores[kind]),
    logLikelihood: (kind) => pca.logLikelihood(inputs[kind]),
    kabsch: (kind) => kabsch(inputs[kind], mirrored[kind]),
    'IncrementalPCA, batches of 256': incremental,
  };
  for (const [name, call] of Object.entries(calls)) {
    printRow(
      name,
      peer[name],
      await time(() => call(0)),
      await time(() => call(1)),
      await time(() => call(2)),
      '',
    );
  }
  const layer = affineLayer(pca);
  printRow('affineLayer', peer.transform, await time(() => layer.apply(tensor)), '', '', '');
  printRow(
    'save and load',
    peer['save and load'],
    await time(() => fromJSON(JSON.stringify(pca))),
    '',
    '',
    '',
  );
}
