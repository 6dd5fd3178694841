import * as tf from '@tensorflow/tfjs-core';
import { disposeTensor } from '../engine/device.js';
import {
  applyStageTensors,
  fastStageTensors,
  mapLastAxis,
  onDevice,
  type StageTensors,
  tensorsIn,
} from './on-tensors.js';
import { withScalingMerged } from './split-product.js';
import type { Stage } from './stage.js';

/** Turns each row y into the one number gain·|y|² + constant. */
export interface Squares {
  readonly gain: number;
  readonly constant: number;
}

/** Stages applied to the last axis of tensors. Their parameters stay on the backend between calls. */
export class TensorMap {
  private cache?: { backend: tf.KernelBackend; stages: StageTensors[] };

  constructor(
    private readonly stages: readonly Stage[],
    private readonly squares?: Squares,
  ) {}

  apply(x: tf.Tensor): tf.Tensor {
    const { squares } = this;
    const outputs = squares ? 1 : this.stages[this.stages.length - 1].outputs;
    return onDevice(x, () => {
      const stages = this.onBackend();
      const y = mapLastAxis(x, outputs, (rows) => {
        const mapped = stages.reduce(applyStageTensors, rows);
        if (!squares) return mapped;
        return tf.add(tf.mul(tf.sum(tf.square(mapped), 1, true), squares.gain), squares.constant);
      });
      return squares ? tf.reshape(y, x.shape.slice(0, -1)) : y;
    });
  }

  dispose(): void {
    this.cache?.stages.flatMap(tensorsIn).forEach(disposeTensor);
    this.cache = undefined;
  }

  private onBackend(): StageTensors[] {
    const backend = tf.backend();
    if (this.cache?.backend === backend) return this.cache.stages;
    this.dispose();
    let stages: StageTensors[] = [];
    tf.tidy(() => {
      stages = withScalingMerged(this.stages).map(fastStageTensors);
      stages.flatMap(tensorsIn).forEach(tf.keep);
    });
    this.cache = { backend, stages };
    return stages;
  }
}
