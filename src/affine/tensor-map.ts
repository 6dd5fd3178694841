import * as tf from '@tensorflow/tfjs-core';
import { BackendCache } from './backend-cache.js';
import { mergedForFloat32 } from './merged-stages.js';
import {
  applyStageTensors,
  fastStageTensors,
  mapLastAxis,
  onDevice,
  scratchPerRow,
  tensorsIn,
} from './on-tensors.js';
import type { Stage } from './stage.js';

/** Turns each row y into the one number gain·|y|² + constant. */
export interface Squares {
  readonly gain: number;
  readonly constant: number;
}

/** Stages applied to the last axis of tensors. Their parameters stay on the backend between calls. */
export class TensorMap {
  private readonly cache = new BackendCache(
    () => mergedForFloat32(this.stages).map(fastStageTensors),
    (stages) => stages.flatMap(tensorsIn),
  );

  constructor(
    private readonly stages: readonly Stage[],
    private readonly squares?: Squares,
  ) {}

  apply(x: tf.Tensor): tf.Tensor {
    const { squares } = this;
    const { outputs } = this.stages[this.stages.length - 1];
    return onDevice(x, () => {
      const stages = this.cache.get();
      const map = (rows: tf.Tensor2D): tf.Tensor2D => {
        const mapped = stages.reduce(applyStageTensors, rows);
        if (!squares) return mapped;
        return tf.add(tf.mul(tf.sum(tf.square(mapped), 1, true), squares.gain), squares.constant);
      };
      const scratch = scratchPerRow(x, stages);
      if (!squares) return mapLastAxis(x, outputs, map, scratch);
      // The squares of a row, and three steps to the score.
      return tf.reshape(mapLastAxis(x, 1, map, scratch + outputs + 3), x.shape.slice(0, -1));
    });
  }

  dispose(): void {
    this.cache.dispose();
  }
}
