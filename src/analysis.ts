export { contributions, type Contributions } from './analysis/contributions.js';
export { type ControlLimitOptions, controlLimits, type ControlLimits } from './analysis/control-limits.js';
export {
  parallelAnalysis,
  type ParallelAnalysis,
  type ParallelAnalysisOptions,
} from './analysis/parallel-analysis.js';
export { rotate, type RotateOptions } from './analysis/rotate.js';
export { describeVariables, type Variable } from './analysis/variables.js';
export { RotatedPCA } from './models/rotated-pca.js';
