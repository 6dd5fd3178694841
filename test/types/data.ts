// Never run: test/unit/types.test.ts type-checks it.
import type * as tf from '@tensorflow/tfjs-core';
import type { Matrix, MatrixTransposeView } from 'ml-matrix';
import type { NdArray } from 'ndarray';
import type { NpyArray } from 'npyjs';
import type { Tensor as OnnxTensor, TypedTensor } from 'onnxruntime-common';
import {
  AffineMap,
  type Batch,
  type Data,
  type FitData,
  type FlatMatrix,
  IncrementalPCA,
  kabsch,
  kabschSync,
  linalg,
  type MatrixData,
  PCA,
  type Records,
  type Rows,
  Standardizer,
  type Vector,
  Whitener,
} from 'tfjs-pca';
import type { RuntimeModel } from 'tfjs-pca/runtime';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** `typeOf(x).is<T>()` compiles only if the type of x is exactly T. */
declare function typeOf<Found>(value: Found): {
  is<Wanted>(...mismatch: Same<Found, Wanted> extends true ? [] : [found: Found]): void;
};
declare function some<T>(): T;

interface Point {
  x: number;
  y: number;
}
interface Flower extends Point {
  species: string;
  seen?: Date;
  petals: number[];
}
interface Columns {
  x: number[];
  y: Float32Array;
  name: string[];
}
interface TensorColumns {
  x: tf.Tensor1D;
  y: tf.Tensor1D;
}
type Flat<Storage, Shape = number[]> = { data: Storage; shape: Shape };
type WithDims<Storage> = { data: Storage; shape: number[]; dims: number[] };

declare const pca: PCA;
declare const runtime: RuntimeModel;
const options = { nComponents: 2, columns: ['x', 'y'], sampleShape: [2, 1], solver: 'svd' } as const;

// Every fit takes every form without a cast.
type Form =
  | number[][]
  | readonly (readonly number[])[]
  | Float32Array[]
  | number[][][]
  | Point[]
  | readonly Flower[]
  | Columns
  | TensorColumns
  | Flat<Float64Array, readonly number[]>
  | OnnxTensor
  | Matrix
  | MatrixTransposeView
  | NdArray
  | NdArray<Float32Array>
  | NpyArray
  | tf.Tensor4D;
await PCA.fit(some<Form>(), options);
await PCA.fit(some<AsyncIterable<Form | Point | { xs: Form; ys: string[] }>>());
await Standardizer.fit(some<Form>(), { featureNames: ['a', 'b'] as const });
await Whitener.fit(some<Form>(), { sampleShape: some<readonly number[]>() });
await pca.validate(some<Form>());
await kabsch(some<Form>(), some<Form>(), { columns: options.columns });
kabschSync(some<Flower[]>(), some<Matrix>(), { columns: ['x', 'y'] });
await new IncrementalPCA(options).partialFit(some<Form | Point | number[]>());
await new IncrementalPCA().partialFit({ xs: some<tf.Tensor2D>(), ys: some<tf.Tensor1D>() });
await new IncrementalPCA().partialFit({ xs: some<Point[]>(), ys: ['a'], id: 1 });
await PCA.fit([{ x: 1, y: 2, species: 'a' }], options);
await PCA.fit({ x: [1, 2], y: [3, 4] });
await PCA.fit({ data: new Float32Array(4), shape: [2, 2] });
await PCA.fit({ data: [1, 2, 3, 4], shape: [2, 2], strides: [1, 2] });

// Results are of the kind that went in.
typeOf(pca.transform([1, 2])).is<number[]>();
typeOf(pca.transform(new Float32Array(2))).is<number[]>();
typeOf(pca.transform(some<Point>())).is<number[]>();
typeOf(pca.transform(some<Flower>())).is<number[]>();
typeOf(pca.transform(some<Record<string, number>>())).is<number[]>();
typeOf(pca.transform([[1, 2]])).is<number[][]>();
typeOf(pca.transform(some<number[][][]>())).is<number[][]>();
typeOf(pca.transform(some<readonly Flower[]>())).is<number[][]>();
typeOf(pca.transform(some<Columns>())).is<number[][]>();
typeOf(pca.transform(some<Record<string, number[]>>())).is<number[][]>();
typeOf(pca.transform(some<Matrix>())).is<number[][]>();
typeOf(pca.transform(some<tf.Tensor1D>())).is<tf.Tensor1D>();
typeOf(pca.transform(some<tf.Tensor2D>())).is<tf.Tensor2D>();
typeOf(pca.transform(some<TensorColumns>())).is<tf.Tensor>();
typeOf(pca.transform(some<Record<string, tf.Tensor>>())).is<tf.Tensor>();
typeOf(pca.transform({ data: new Float64Array(4), shape: [2, 2] })).is<
  Flat<Float64Array, [number, number]>
>();
typeOf(pca.transform(some<FlatMatrix<Uint8Array>>())).is<Flat<Float32Array, [number, number]>>();
typeOf(pca.transform(some<Flat<Float32Array, [2, 3, 4]>>())).is<Flat<Float32Array>>();
typeOf(pca.transform(some<TypedTensor<'float32'>>())).is<WithDims<Float32Array>>();
typeOf(pca.transform(some<OnnxTensor>()).data).is<Float32Array | Float64Array>();
typeOf(pca.transform(some<NdArray<number[]>>()).data).is<Float64Array>();
typeOf(pca.transform(some<NpyArray<Float64Array>>()).data).is<Float64Array>();
typeOf(pca.transform(some<NpyArray>()).data).is<Float32Array | Float64Array>();

typeOf(pca.hotellingT2([1, 2])).is<number>();
typeOf(pca.hotellingT2(some<Flower>())).is<number>();
typeOf(pca.logLikelihood(some<Flower[]>())).is<number[]>();
typeOf(pca.logLikelihood(some<Columns>())).is<number[]>();
typeOf(pca.logLikelihood(some<Matrix>())).is<number[]>();
typeOf(pca.reconstructionError(some<tf.Tensor2D>())).is<tf.Tensor>();
typeOf(pca.reconstructionError(some<TensorColumns>())).is<tf.Tensor>();
typeOf(pca.reconstructionError(some<FlatMatrix<Float64Array>>())).is<Flat<Float64Array, [number]>>();
typeOf(pca.reconstructionError(some<TypedTensor<'float32'>>())).is<WithDims<Float32Array>>();

typeOf((await PCA.fitTransform(some<Flower[]>(), options)).scores).is<number[][]>();
typeOf((await PCA.fitTransform(some<Columns>())).scores).is<number[][]>();
typeOf((await PCA.fitTransform(some<tf.Tensor2D>())).scores).is<tf.Tensor2D>();
typeOf((await PCA.fitTransform(some<TypedTensor<'float64'>>())).scores).is<WithDims<Float64Array>>();

typeOf(await linalg.svd(some<Matrix>())).is<{ u: number[][]; s: number[]; v: number[][] }>();
typeOf(await linalg.eigh(some<tf.Tensor2D>())).is<{ values: tf.Tensor1D; vectors: tf.Tensor2D }>();
typeOf((await linalg.qr(some<FlatMatrix<Float64Array>>())).q).is<Flat<Float64Array, [number, number]>>();
typeOf((await linalg.qr(some<TypedTensor<'float32'>>())).q).is<WithDims<Float32Array>>();

typeOf(runtime.transform([1, 2])).is<number[]>();
typeOf(runtime.transform(some<Point>())).is<number[]>();
typeOf(runtime.transform(some<Flower[]>())).is<number[][]>();
typeOf(runtime.transform(some<Columns>())).is<number[][]>();
typeOf(runtime.inverseTransform(some<TypedTensor<'float32'>>())).is<WithDims<Float32Array>>();

// A model's own arrays are frozen, and can be passed back in.
typeOf(pca.mean).is<readonly number[]>();
typeOf(pca.components).is<readonly (readonly number[])[]>();
typeOf(pca.featureNames).is<readonly string[] | undefined>();
typeOf(pca.sampleShape).is<readonly number[] | undefined>();
new AffineMap({ shift: pca.mean, basis: pca.components, sampleShape: pca.sampleShape });
PCA.fromComponents({ components: some<Matrix>(), explainedVariance: pca.explainedVariance });

// The exported types can stand in a user's own signatures.
await PCA.fit(some<FitData | MatrixData | Rows | Records | FlatMatrix>());
await new IncrementalPCA().partialFit(some<Batch>());
pca.transform(some<Data>());
typeOf(pca.transform(some<Rows | Records>())).is<number[][]>();
typeOf(pca.transform(some<Vector>())).is<number[]>();
typeOf(some<Records>()[0].x).is<number>();
pca.inverseTransform(pca.transform(some<FlatMatrix>())) satisfies FlatMatrix;

// @ts-expect-error Text is not data.
await PCA.fit([['1', '2']]);
// @ts-expect-error The same.
pca.transform(['1', '2']);
// @ts-expect-error A promise must be awaited.
await PCA.fit(some<Promise<number[][]>>());
// @ts-expect-error So must promises of rows.
await PCA.fit(some<Promise<number[]>[]>());
// @ts-expect-error One sample cannot be fitted.
await PCA.fit([1, 2]);
// @ts-expect-error Nor can a typed one.
await PCA.fit(new Float32Array(2));
// @ts-expect-error A Set is not an array.
await PCA.fit(some<Set<number[]>>());
// @ts-expect-error Tensors must be stacked.
await PCA.fit(some<tf.Tensor1D[]>());
// @ts-expect-error A function was not called.
await PCA.fit(() => [[1, 2]]);
// @ts-expect-error Only a fit takes a stream.
pca.transform(some<AsyncIterable<number[]>>());
// @ts-expect-error kabschSync takes no tensor.
kabschSync(some<tf.Tensor2D>(), [[1, 2]]);
// @ts-expect-error Nor does the runtime.
runtime.transform(some<tf.Tensor2D>());

// Missing values.
type Holed = (number | null | undefined)[];
interface Survey {
  age: number | null;
  income?: number;
  note?: string;
}
await PCA.fit(some<Holed[]>(), { missing: 'estimate', nComponents: 1 });
await PCA.fit(some<AsyncIterable<Holed>>(), { missing: 'drop' });
await Standardizer.fit(some<Survey[]>(), { missing: 'drop', columns: ['age', 'income'] });
typeOf(pca.transform(some<Holed>())).is<number[]>();
typeOf(pca.transform(some<Holed[]>())).is<number[][]>();
typeOf(pca.transform(some<Survey[]>())).is<number[][]>();
typeOf(pca.transform(some<{ a: Holed; b: Holed }>())).is<number[][]>();
typeOf(pca.hotellingT2(some<Holed>())).is<number>();
typeOf(pca.impute(some<Holed>())).is<number[]>();
typeOf(pca.impute(some<Holed[]>())).is<number[][]>();
typeOf(pca.impute(some<Holed[][]>())).is<number[][][]>();
typeOf(pca.impute(some<Float32Array[]>())).is<Float32Array[]>();
typeOf(pca.impute(some<Matrix>())).is<number[][]>();
typeOf(pca.impute(some<tf.Tensor2D>())).is<tf.Tensor2D>();
typeOf(pca.impute(some<{ a: Holed }>()).a).is<number[]>();
typeOf(pca.impute(some<FlatMatrix<Float32Array>>()).data).is<Float32Array>();
typeOf(pca.impute(some<Survey[]>())[0].age).is<number>();
typeOf(pca.impute(some<Survey[]>())[0].income).is<number>();
typeOf(pca.impute(some<Survey[]>())[0].note).is<string | undefined>();
// @ts-expect-error Only PCA.fit fills cells.
await Whitener.fit(some<Holed[]>(), { missing: 'mean' });
