// Shrinks embeddings for nearest-neighbour search: fit, save, load, project a query, and measure the recall.
import assert from 'node:assert';
import { readFileSync, writeFileSync } from 'node:fs';
import * as tf from '@tensorflow/tfjs';
import { PCA } from 'tfjs-pca';
import { useFastestBackend } from 'tfjs-pca/node';
import { load } from 'tfjs-pca/runtime';
import { outputPath, percent } from './support.js';

await useFastestBackend();

// Stand-ins for a text model's embeddings: 48 hidden topics spread over 384 dimensions, and some noise.
const [size, topics, neighbours] = [384, 48, 10];
const normal = (shape: number[], seed: number) => tf.randomNormal(shape, 0, 1, 'float32', seed);
const embed = (count: number, seed: number) =>
  tf.tidy(() =>
    normal([count, topics], seed)
      .matMul(normal([topics, size], 1))
      .add<tf.Tensor2D>(normal([count, size], seed + 1)),
  );
const documents = embed(4000, 2);
const queries = await embed(50, 4).array();

// Once, when the index is built.
const { model, scores: index } = await PCA.fitTransform(documents, { nComponents: 0.97 });
const path = outputPath('embedding-pca.safetensors');
writeFileSync(path, model.toBytes({ dtype: 'float32' }));

// Later, in the search service, which needs only the small runtime to project a query.
const pca = load(readFileSync(path));
const nearest = (rows: tf.Tensor2D, query: number[]) =>
  tf.tidy(
    () => tf.topk(rows.squaredDifference(query).sum(1).neg(), neighbours).indices.arraySync() as number[],
  );

let found = 0;
for (const query of queries) {
  const exact = nearest(documents, query);
  found += nearest(index, pca.transform(query)).filter((id) => exact.includes(id)).length;
}
const recall = found / (neighbours * queries.length);

console.log(`Kept ${pca.nOutputs} of ${size} dimensions. The model is in ${path}`);
console.log(`Recall of the ${neighbours} nearest neighbours: ${percent(recall)}`);
assert(
  pca.nOutputs <= topics && recall > 0.85,
  'The smaller index is too large, or misses too many neighbours.',
);
