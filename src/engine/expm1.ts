import * as tf from '@tensorflow/tfjs-core';
import { isGpu } from './profile.js';

/** Down to this exponent, so many terms of the series have all of float32's digits. Below it, little cancels. */
const SERIES = { least: -0.5, terms: 8 };

/** eˣ − 1 for x up to about 0, accurate beside its own size. `tf.expm1` on a GPU just subtracts the 1. */
export function expm1(x: tf.Tensor2D): tf.Tensor2D {
  if (!isGpu(tf.getBackend())) return tf.expm1(x);
  return tf.tidy(() => {
    const near = tf.maximum<tf.Tensor2D>(x, SERIES.least);
    let series = near;
    for (let term = SERIES.terms; term > 1; term--) {
      const previous = series;
      series = tf.tidy(() => tf.mul(near, tf.add(tf.mul(previous, 1 / term), 1)));
      if (previous !== near) previous.dispose();
    }
    return tf.add(series, tf.sub(tf.exp(x), tf.exp(near)));
  });
}
