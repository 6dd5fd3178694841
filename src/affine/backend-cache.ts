import * as tf from '@tensorflow/tfjs-core';
import { disposeTensor } from '../engine/device.js';

/** Parameters that stay on the active backend between calls. */
export class BackendCache<Parameters> {
  private held?: { backend: tf.KernelBackend; parameters: Parameters };

  constructor(
    private readonly upload: () => Parameters,
    private readonly tensorsOf: (parameters: Parameters) => tf.Tensor[],
  ) {}

  get(): Parameters {
    const backend = tf.backend();
    if (this.held?.backend === backend) return this.held.parameters;
    this.dispose();
    let parameters!: Parameters;
    tf.tidy(() => this.tensorsOf((parameters = this.upload())).forEach(tf.keep));
    this.held = { backend, parameters };
    return parameters;
  }

  dispose(): void {
    if (this.held) this.tensorsOf(this.held.parameters).forEach(disposeTensor);
    this.held = undefined;
  }
}
