import * as tf from '@tensorflow/tfjs-core';
import * as tfl from '@tensorflow/tfjs-layers';
import { mergedForFloat32 } from '../affine/merged-stages.js';
import {
  applyStageTensors,
  fastStageTensors,
  mapLastAxis,
  onDevice,
  requireFloat32Parameters,
  scratchPerRow,
  stageTensors,
  type StageTensors,
} from '../affine/on-tensors.js';
import { needsSplitProduct } from '../affine/split-product.js';
import { isCheaperAsOne, type Stage } from '../affine/stage.js';
import { multiply } from '../dense/multiply.js';
import { finish } from '../dense/work.js';
import { PCAError } from '../errors.js';
import type { Transform } from '../models/transform.js';
import { configOf, type LayerLayout, layoutOf, readConfig } from './layer-config.js';
import { isFlat, leadingAxes } from './shapes.js';
import { freezeWeights, initializerOf, type LayerOptions, planLayer } from './shared.js';
import { type AddWeight, stageWeights } from './stage-weights.js';

type LayerArguments = NonNullable<ConstructorParameters<typeof tfl.layers.Layer>[0]>;

/** The layer that {@link affineLayer} makes. Importing `tfjs-pca/layers` registers it for `tf.loadLayersModel`. */
export class AffineLayer extends tfl.layers.Layer {
  static readonly className = 'PCAAffine';
  private readonly layout: LayerLayout;
  private readonly inputWidth: number;
  private readonly outputWidth: number;
  private stages: StageTensors[] = [];

  /** @internal */
  constructor(
    args: LayerArguments & ReturnType<typeof configOf>,
    private initial?: Stage[],
  ) {
    super(args);
    this.layout = readConfig(args);
    this.inputWidth = this.layout.stages[0].widths[0];
    this.outputWidth = this.layout.stages.at(-1)!.widths.at(-1)!;
    this.inputSpec = [new tfl.InputSpec({ minNDim: 2 })];
    this.supportsMasking = true;
  }

  override build(inputShape: tfl.Shape | tfl.Shape[]): void {
    const shape = onlyShape(inputShape);
    const leading = this.leadingAxes(shape);
    // Otherwise [null, d] would turn into one sample of shape [1, d] whenever the size that varies is 1.
    if (isFlat(shape, leading) && shape.includes(null, 1)) this.layout.inputSampleShape = undefined;
    tf.tidy(() => {
      this.stages = this.layout.stages.map((layout, i) => {
        const tensorsOf = layout.split ? fastStageTensors : stageTensors;
        return stageWeights(layout, this.weightAdder(i), this.initial && tensorsOf(this.initial[i]));
      });
    });
    freezeWeights(this);
    this.initial = undefined;
    this.built = true;
  }

  override computeOutputShape(inputShape: tfl.Shape | tfl.Shape[]): tfl.Shape {
    const sample = this.layout.outputSampleShape ?? [this.outputWidth];
    return [...this.leadingAxes(onlyShape(inputShape)), ...sample];
  }

  override call(inputs: tf.Tensor | tf.Tensor[]): tf.Tensor {
    const x = only(inputs);
    const shape = this.computeOutputShape(x.shape) as number[];
    return onDevice(x, () => {
      const rows = tf.reshape(x, [x.size / this.inputWidth, this.inputWidth]);
      const map = (part: tf.Tensor2D) => this.stages.reduce(applyStageTensors, part);
      return tf.reshape(mapLastAxis(rows, this.outputWidth, map, scratchPerRow(rows, this.stages)), shape);
    });
  }

  /** A mask may reach into a sample's own axes, which the output lacks. The sample counts if any part of it does. */
  override computeMask(inputs: tf.Tensor | tf.Tensor[], masks?: tf.Tensor | tf.Tensor[]): tf.Tensor {
    const mask = only(masks);
    const rank = this.leadingAxes(only(inputs).shape).length;
    return mask && mask.rank > rank ? tf.any(mask, [...mask.shape.keys()].slice(rank)) : mask!;
  }

  override getConfig(): tf.serialization.ConfigDict {
    return { ...super.getConfig(), ...configOf(this.layout) };
  }

  /** `inputShape` is only one of the shapes that the layer takes, and a wrong one throws. */
  protected override warnOnIncompatibleInputShape(): void {}

  /** With the batch axis. */
  private leadingAxes([batch, ...shape]: tfl.Shape): tfl.Shape {
    return [batch, ...leadingAxes(shape, this.inputWidth, this.layout.inputSampleShape)];
  }

  private weightAdder(stage: number): AddWeight {
    return (name, shape, learns, value) => {
      const initializer = initializerOf(() => value ?? tf.zeros(shape));
      return this.addWeight(`${name}_${stage}`, shape, 'float32', initializer, undefined, learns).read();
    };
  }
}

function only<T>(value: T | T[]): T {
  return Array.isArray(value) ? value[0] : value;
}

function onlyShape(shape: tfl.Shape | tfl.Shape[]): tfl.Shape {
  return (Array.isArray(shape[0]) ? shape[0] : shape) as tfl.Shape;
}

tf.serialization.registerClass(
  AffineLayer as unknown as tf.serialization.SerializableConstructor<AffineLayer>,
);

/**
 * A layer that applies a fitted transform as accurately as `transform` does on a tensor. A whitening that needs more
 * digits than float32 has cannot be trainable, and throws with the code `'PRECISION_LOSS'`.
 */
export function affineLayer(transform: Transform, options: LayerOptions = {}): AffineLayer {
  const { stages: given, shapes, args } = planLayer(transform, options);
  const stages = mergedForFloat32(given).map(withFewestProducts);
  stages.forEach(requireFloat32Parameters);
  if (args.trainable && stages.some(needsSplitProduct)) {
    throw new PCAError(
      'PRECISION_LOSS',
      'This whitening needs more digits than a trainable float32 weight has. ' +
        'Leave the layer frozen and train a Dense layer after it, or keep fewer components.',
    );
  }
  return new AffineLayer({ ...args, ...configOf({ ...shapes, stages: stages.map(layoutOf) }) }, stages);
}

/** The split product needs the whitening factor by itself. */
function withFewestProducts(stage: Stage): Stage {
  if (!isCheaperAsOne(stage) || needsSplitProduct(stage)) return stage;
  const [first, second] = stage.factors;
  return { ...stage, factors: [finish(multiply(first, second))], whitens: false };
}
