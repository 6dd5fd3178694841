import * as tfl from '@tensorflow/tfjs-layers';
import { PCAError } from '../errors.js';
import { leadingAxes, shapeText } from './shapes.js';

/** Stock layers that act as one. It inherits its class name, and so saves and loads as a stock Sequential model. */
export class NestedModel extends tfl.Sequential {
  constructor(
    args: tfl.SequentialArgs,
    private readonly takes: { leading: tfl.Shape; width: number; sampleShape?: number[] },
  ) {
    super(args);
  }

  override get trainable(): boolean {
    return this.trainable_;
  }

  /** tfjs does not save a model's own flag, and training ignores it in the first layer of a Sequential model. */
  override set trainable(trainable: boolean) {
    this.trainable_ = trainable;
    for (const layer of this.layers) layer.trainable = trainable;
  }

  /** Reshape looks only at the number of values, and only once there is data. */
  override computeOutputShape(inputShape: tfl.Shape | tfl.Shape[]): tfl.Shape | tfl.Shape[] {
    const { leading, width, sampleShape } = this.takes;
    const shape = (inputShape as tfl.Shape).slice(1);
    const found = leadingAxes(shape, width, sampleShape);
    if (found.length === leading.length && leading.every((size, i) => size === null || size === found[i]))
      return super.computeOutputShape(inputShape);
    throw new PCAError('INVALID_SHAPE', `Give denseLayer the option inputShape: ${shapeText(shape)}.`);
  }

  /**
   * tfjs counts two references to a model that has been applied once. A functional model releases both, but a
   * Sequential one only one, which would leak the weights.
   */
  override dispose(): ReturnType<tfl.Sequential['dispose']> {
    if (this._refCount === 0) return { refCountAfterDispose: 0, numDisposedVariables: 0 };
    if (this.inboundNodes.length === 2) this._refCount = 1;
    return super.dispose();
  }
}
