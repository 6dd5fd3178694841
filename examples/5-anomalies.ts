// Two kinds of anomaly. The reconstruction error finds a reading that breaks the usual pattern, and
// Hotelling's T² finds one that follows the pattern too far.
import assert from 'node:assert';
import * as tf from '@tensorflow/tfjs';
import { PCA } from 'tfjs-pca';
import { useFastestBackend } from 'tfjs-pca/node';
import './support.js';

await useFastestBackend();

// Twelve sensors on a machine, all driven by its load and its temperature.
const sensors = (load: number, heat: number) =>
  Array.from({ length: 12 }, (_, j) => 50 + load * (2 + Math.cos(j)) + heat * Math.sin(2 * j));
const states = await tf.randomNormal<tf.Rank.R2>([2000, 2], 0, 1, 'float32', 1).array();
const noise = await tf.randomNormal<tf.Rank.R2>([2000, 12], 0, 0.1, 'float32', 2).array();
const history = states.map(([load, heat], i) => sensors(load, heat).map((value, j) => value + noise[i][j]));

const pca = await PCA.fit(history, { nComponents: 2, scale: true });

// An alarm goes off beyond what 99.5% of normal readings reach.
const limitOf = (scores: number[]) => scores.sort((a, b) => a - b)[Math.floor(0.995 * scores.length)];
const errorLimit = limitOf(pca.reconstructionError(history));
const t2Limit = limitOf(pca.hotellingT2(history));

const readings = {
  normal: sensors(0.5, -1),
  'faulty sensor': sensors(0.5, -1).map((value, j) => (j === 3 ? value + 1 : value)),
  overload: sensors(6, 0),
};
const alarms = Object.entries(readings).map(([name, reading]) => {
  const [error, t2] = [pca.reconstructionError(reading), pca.hotellingT2(reading)];
  const alarm = error > errorLimit ? 'broken pattern' : t2 > t2Limit ? 'extreme state' : 'none';
  console.log(
    `${name.padEnd(13)}  error ${error.toFixed(3)}  T² ${t2.toFixed(1).padStart(4)}  alarm: ${alarm}`,
  );
  return alarm;
});
assert.deepStrictEqual(alarms, ['none', 'broken pattern', 'extreme state']);
