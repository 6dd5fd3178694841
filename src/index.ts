export { Alignment } from './alignment/alignment.js';
export { kabsch, type KabschOptions, kabschSync } from './alignment/kabsch.js';
export type { DataOptions } from './data/reading.js';
export type {
  Batch,
  Cell,
  Cells,
  Data,
  FitData,
  FlatMatrix,
  Imputed,
  MatrixData,
  NestedRows,
  NumericArray,
  PerRow,
  PlainMatrix,
  Records,
  Rows,
  ShapedData,
  SparseMatrix,
  Stream,
  Transformed,
  Vector,
} from './data/types.js';
export type { Precision } from './engine/choose-engine.js';
export { PCAError, type PCAErrorCode } from './errors.js';
export type { FitInfo } from './fit/finish.js';
export type { ComputeOptions, FitOptions, PCAOptions } from './fit/options.js';
export { KernelPCA } from './kernel/kernel-pca.js';
export type { KernelName, KernelPCAOptions } from './kernel/options.js';
export { fromBytes, fromJSON } from './load.js';
export type { Missing } from './missing/method.js';
export { AffineMap, type AffineMapOptions } from './models/affine-map.js';
export { type Chain, chain } from './models/chain.js';
export type { ComponentsInput } from './models/from-components.js';
export type { CovarianceOptions } from './models/from-covariance.js';
export { type BatchOptions, type IncrementalOptions, IncrementalPCA } from './models/incremental.js';
export { PCA } from './models/pca.js';
export { Standardizer } from './models/standardizer.js';
export type { FrozenRows, Transform } from './models/transform.js';
export type { ValidateOptions, Validation } from './models/validate.js';
export { Whitener, type WhitenerOptions } from './models/whitener.js';
export type { SavedModel } from './saving/format.js';
export type { BytesOptions } from './saving/to-bytes.js';
export type { Orthogonalizer } from './solvers/orthonormalize.js';
export type { Solver } from './solvers/attempt.js';
export type { Progress, TaskOptions } from './task.js';
export * as linalg from './linalg/index.js';
