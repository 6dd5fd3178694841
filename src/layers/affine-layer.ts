import * as tf from '@tensorflow/tfjs-core';
import * as tfl from '@tensorflow/tfjs-layers';
import {
  applyStageTensors,
  mapLastAxis,
  onDevice,
  requireFloat32Parameters,
  stageTensors,
  type StageTensors,
  tensorsIn,
} from '../affine/on-tensors.js';
import { isCheaperAsOne, type Stage } from '../affine/stage.js';
import { multiply } from '../dense/multiply.js';
import { finish } from '../dense/work.js';
import type { Transform } from '../models/transform.js';
import { freezeWeights, initializerOf, type LayerOptions, planLayer } from './shared.js';
import { LAYER_FORMAT_VERSION, layoutOf, readLayouts, type StageLayout } from './stage-layout.js';

type LayerArguments = NonNullable<ConstructorParameters<typeof tfl.layers.Layer>[0]>;

/** The layer that {@link affineLayer} makes. Importing `tfjs-pca/layers` registers it for `tf.loadLayersModel`. */
export class AffineLayer extends tfl.layers.Layer {
  static readonly className = 'PCAAffine';
  private readonly layouts: StageLayout[];
  private readonly inputWidth: number;
  private readonly outputWidth: number;
  private readers: (() => StageTensors)[] = [];

  /** @internal */
  constructor(
    args: LayerArguments & { formatVersion: number; stages: StageLayout[] },
    private initial?: Stage[],
  ) {
    super(args);
    this.layouts = readLayouts(args);
    this.inputWidth = this.layouts[0].widths[0];
    this.outputWidth = this.layouts.at(-1)!.widths.at(-1)!;
    this.inputSpec = [new tfl.InputSpec({ minNDim: 2, axes: { [-1]: this.inputWidth } })];
    this.supportsMasking = true;
  }

  override build(): void {
    tf.tidy(() => {
      this.readers = this.layouts.map((layout, i) =>
        this.addStage(i, layout, this.initial && stageTensors(this.initial[i])),
      );
    });
    freezeWeights(this);
    this.initial = undefined;
    this.built = true;
  }

  override computeOutputShape(inputShape: tfl.Shape | tfl.Shape[]): tfl.Shape {
    const shape = (Array.isArray(inputShape[0]) ? inputShape[0] : inputShape) as tfl.Shape;
    return [...shape.slice(0, -1), this.outputWidth];
  }

  override call(inputs: tf.Tensor | tf.Tensor[]): tf.Tensor {
    const stages = this.readers.map((read) => read());
    const x = Array.isArray(inputs) ? inputs[0] : inputs;
    return onDevice(x, () =>
      mapLastAxis(x, this.outputWidth, (rows) => stages.reduce(applyStageTensors, rows)),
    );
  }

  override getConfig(): tf.serialization.ConfigDict {
    return { ...super.getConfig(), formatVersion: LAYER_FORMAT_VERSION, stages: this.layouts };
  }

  /** The shift never trains: its steps would be lost in the rounding of a large mean. */
  private addStage(index: number, layout: StageLayout, initial?: StageTensors): () => StageTensors {
    const { widths } = layout;
    const values = initial && tensorsIn(initial);
    const add = (name: string, shape: number[], learns = true) => {
      const value = values?.shift();
      return this.addWeight(
        `${name}_${index}`,
        shape,
        'float32',
        initializerOf(() => value ?? tf.zeros(shape)),
        undefined,
        learns,
      );
    };
    const parts = Array.from({ length: layout.shiftParts }, (_, i) =>
      add(`shift${i}`, [1, widths[0]], false),
    );
    const factors = widths.slice(1).map((width, i) => add(`factor${i}`, [widths[i], width]));
    const diagonal = layout.hasDiagonal ? add('diagonal', [1, widths[0]]) : undefined;
    const offset = layout.hasOffset ? add('offset', [widths.at(-1)!]) : undefined;
    const read = (weight: tfl.LayerVariable) => weight.read() as tf.Tensor2D;
    return () => ({
      shift: { parts: parts.map(read), isLarge: layout.hasLargeShift },
      factors: factors.map(read),
      diagonal: diagonal && read(diagonal),
      offset: offset?.read() as tf.Tensor1D | undefined,
    });
  }
}

tf.serialization.registerClass(
  AffineLayer as unknown as tf.serialization.SerializableConstructor<AffineLayer>,
);

/** A layer that applies a fitted transform. It centres before it multiplies, so a large mean costs no digits. */
export function affineLayer(transform: Transform, options: LayerOptions = {}): AffineLayer {
  const { stages: given, args } = planLayer(transform, options);
  const stages = given.map(withFewestProducts);
  stages.forEach(requireFloat32Parameters);
  return new AffineLayer(
    { ...args, formatVersion: LAYER_FORMAT_VERSION, stages: stages.map(layoutOf) },
    stages,
  );
}

function withFewestProducts(stage: Stage): Stage {
  const [first, second] = stage.factors;
  return isCheaperAsOne(stage) ? { ...stage, factors: [finish(multiply(first, second))] } : stage;
}
