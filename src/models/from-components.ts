import * as rule from '../data/options.js';
import type { PlainMatrix, Vector } from '../data/types.js';
import { sum } from '../dense/vector.js';
import { HOST_INFO } from '../engine/profile.js';
import type { Parameters } from '../fit/parameters.js';
import { readBasis } from '../saving/basis.js';
import { Fields, optionalVector } from '../saving/fields.js';

/** A model that was fitted elsewhere. What is left out cannot be read from the model, and is an error to ask for. */
export interface ComponentsInput {
  /** k × d, as rows or `{ data, shape }`, with orthonormal rows: scikit-learn's `components_`, or R's `t(rotation)`. Signs are kept. */
  components: PlainMatrix;
  /** Default zeros. */
  mean?: Vector;
  /** The divisor of each column. Default ones. */
  scale?: Vector;
  explainedVariance?: Vector;
  /** The variance of all the data. `explainedVarianceRatio` or `noiseVariance` will do in its place. */
  totalVariance?: number;
  explainedVarianceRatio?: Vector;
  noiseVariance?: number;
  /** The variance of each scaled column, which `describeVariables` needs. */
  columnVariance?: Vector;
  nSamples?: number;
  featureNames?: readonly string[];
  sampleShape?: readonly number[];
  /** Needs `explainedVariance`. Default `false`. */
  whiten?: boolean;
  /** Default 1. */
  ddof?: number;
}

const RULES: rule.Rules<ComponentsInput> = {
  components: rule.matrix,
  mean: rule.vector,
  scale: rule.vector,
  explainedVariance: rule.vector,
  totalVariance: rule.nonNegative,
  explainedVarianceRatio: rule.vector,
  noiseVariance: rule.nonNegative,
  columnVariance: rule.vector,
  nSamples: rule.positive,
  featureNames: rule.names,
  sampleShape: rule.shape,
  whiten: rule.boolean,
  ddof: rule.nonNegative,
};

/** A variance this far below the first is what a float64 SVD gives for a null direction. */
const NULL_RATIO = 1e-26;

/** How far ratios may add up past 1. Those of scikit-learn's IncrementalPCA reach 1.001 on float32 data far from 0. */
const RATIO_EXCESS = 0.01;

export function parametersFromComponents(input: ComponentsInput): Parameters {
  rule.checkOptions(input, RULES);
  const { whiten = false, ddof = 1, noiseVariance } = input;
  const fields = new Fields({ ...input }, 'INVALID_OPTION');
  const components = readBasis(fields, 'components');
  const { rows: k, columns: d } = components;
  const nSamples = fields.optional<number>(
    'nSamples',
    rule.number(`a number above ddof (${ddof})`, (n) => n > ddof),
  );
  const maxComponents = Math.max(k, Math.min(d, Math.ceil(nSamples ?? d)));
  const variances =
    whiten || input.explainedVariance ? fields.vector('explainedVariance', k, rule.nonNegative) : undefined;
  const ratios = optionalVector(fields, 'explainedVarianceRatio', k, rule.nonNegative);

  let { totalVariance } = input;
  let residualVariance;
  if (variances) {
    const rise = variances.findIndex(
      (value, i) => value > 1.001 * variances[i - 1] + NULL_RATIO * variances[0],
    );
    if (rise >= 0) throw fields.error(`explainedVariance rises at entry ${rise}. Give the largest first.`);
    const explained = sum(variances);
    const excess = totalVariance === undefined ? RATIO_EXCESS : 1e-4;
    if (ratios && sum(ratios) > 0) totalVariance ??= explained / sum(ratios);
    else if (ratios && explained === 0) totalVariance ??= 0;
    if (totalVariance !== undefined && totalVariance * (1 + excess) < explained) {
      throw fields.error(
        `The total variance, ${totalVariance}, is less than the components explain, ${explained}.`,
      );
    }
    if (noiseVariance !== undefined || k === maxComponents)
      residualVariance = (noiseVariance ?? 0) * (maxComponents - k);
    else if (totalVariance !== undefined) residualVariance = Math.max(0, totalVariance - explained);
    if (residualVariance !== undefined) totalVariance ??= explained + residualVariance;
  }
  return {
    components,
    mean: optionalVector(fields, 'mean', d) ?? new Float64Array(d),
    scale: optionalVector(fields, 'scale', d, rule.positive),
    variances,
    nullComponents: variances
      ? [...variances.keys()].filter((i) => variances[i] <= NULL_RATIO * variances[0])
      : [],
    totalVariance,
    columnVariances: optionalVector(fields, 'columnVariance', d, rule.nonNegative),
    residualVariance,
    nSamples,
    maxComponents,
    ...fields.features(d),
    whiten,
    center: input.mean !== undefined,
    standardize: false,
    ddof,
    precision: 'float32',
    info: { ...HOST_INFO, solver: 'none', iterations: 0 },
  };
}
