// Two kinds of anomaly. The reconstruction error, Q, finds a reading that breaks the usual pattern, and
// Hotelling's T² finds one that follows the pattern too far.
import assert from 'node:assert';
import * as tf from '@tensorflow/tfjs';
import { PCA } from 'tfjs-pca';
import { contributions, controlLimits } from 'tfjs-pca/analysis';
import { useFastestBackend } from 'tfjs-pca/node';
import './support.js';

await useFastestBackend();

// Twelve sensors on a machine, all driven by its load and its temperature.
const featureNames = Array.from({ length: 12 }, (_, j) => `sensor ${j}`);
const sensors = (load: number, heat: number) =>
  featureNames.map((_, j) => 50 + load * (2 + Math.cos(j)) + heat * Math.sin(2 * j));
const states = await tf.randomNormal<tf.Rank.R2>([2000, 2], 0, 1, 'float32', 1).array();
const noise = await tf.randomNormal<tf.Rank.R2>([2000, 12], 0, 0.1, 'float32', 2).array();
const history = states.map(([load, heat], i) => sensors(load, heat).map((value, j) => value + noise[i][j]));

const pca = await PCA.fit(history, { nComponents: 2, scale: true, featureNames });
const limits = controlLimits(pca, history, { confidence: 0.995 });
console.log(`limits         Q ${limits.q.toFixed(3)}  T² ${limits.t2.toFixed(1)}`);

/** The sensor that adds most to a reading's Q. */
function suspectIn(reading: number[]): string {
  const { q } = contributions(pca, reading);
  return featureNames[q.indexOf(Math.max(...q))];
}

const readings = {
  normal: sensors(0.5, -1),
  'faulty sensor': sensors(0.5, -1).map((value, j) => (j === 3 ? value + 1 : value)),
  overload: sensors(6, 0),
};
const alarms = Object.entries(readings).map(([name, reading]) => {
  const [q, t2] = [pca.reconstructionError(reading), pca.hotellingT2(reading)];
  const alarm = q > limits.q ? `check ${suspectIn(reading)}` : t2 > limits.t2 ? 'extreme state' : 'none';
  console.log(`${name.padEnd(13)}  Q ${q.toFixed(3)}  T² ${t2.toFixed(1).padStart(4)}  alarm: ${alarm}`);
  return alarm;
});
assert.deepStrictEqual(alarms, ['none', 'check sensor 3', 'extreme state']);
