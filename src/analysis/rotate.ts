import { FLOAT32_ANGLE } from '../accuracy/promise.js';
import { reciprocals } from '../affine/stage.js';
import * as rule from '../data/options.js';
import { type Matrix, scaled, selectRows, transpose } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { descendingOrder } from '../dense/runs.js';
import { fixSigns } from '../dense/signs.js';
import { length } from '../dense/vector.js';
import { finish } from '../dense/work.js';
import { PCAError } from '../errors.js';
import { deviationsOf, type Parameters } from '../fit/parameters.js';
import { MAX_ROTATED_COUNT, requireAtMost } from '../limits.js';
import type { PCA } from '../models/pca.js';
import { RotatedPCA } from '../models/rotated-pca.js';
import { requirePca } from './checks.js';
import { promax, sizesOfRows, type Turn } from './promax.js';
import { varimax } from './varimax.js';

/** Options of {@link rotate}. */
export interface RotateOptions {
  /** `'varimax'`, the default, keeps the scores uncorrelated. `'promax'` lets them correlate, for simpler loadings. */
  method?: 'varimax' | 'promax';
  /** Kaiser's normalization: whether every column has an equal say in the varimax step. Default `true`. */
  normalize?: boolean;
  /** The power of promax's target, R's `m`. A higher one lets the scores correlate more. Default 4. */
  power?: number;
}

const RULES: rule.Rules<RotateOptions> = {
  method: rule.oneOf('varimax', 'promax'),
  normalize: rule.boolean,
  power: rule.number('a number above 1', (value) => value > 1),
};

/** Beside the first component's deviation, a loading this small is float64's rounding of 0. */
const FLOAT64_ZERO = 1e-13;

/** Turns the components within their span, so that each loads on few columns and is easier to name. */
export function rotate(pca: PCA, options: RotateOptions = {}): RotatedPCA {
  requirePca(pca);
  rule.checkOptions(options, RULES);
  const { method = 'varimax', normalize = true, power = 4 } = options;
  if (method !== 'promax' && options.power !== undefined)
    throw new PCAError('INVALID_OPTION', "power needs method: 'promax'.");
  const model = pca.parameters;
  const deviations = requireRotatable(model);
  // Fourth powers of the data's own units could overflow.
  const relative = deviations.map((deviation) => deviation / deviations[0]);
  const loadings = scaled(model.components, relative);

  const orthogonal = varimax(normalize ? kaiserNormalized(loadings, model) : loadings);
  const { turn, inverse }: Turn =
    method === 'varimax'
      ? { turn: orthogonal, inverse: transpose(orthogonal) }
      : promax(model.components, relative, finish(multiply(orthogonal, loadings)), power);

  const turned = finish(multiply(turn, loadings));
  const signs = fixSigns(turned);
  const order = descendingOrder(sizesOfRows(turned, length));
  // The model keeps both matrices as R would, with one column for each rotated component.
  const arranged = (axes: Matrix) => withoutNegativeZero(transpose(selectRows(scaled(axes, signs), order)));
  return new RotatedPCA({
    ...model,
    whiten: true,
    rotation: arranged(turn),
    scoreRotation: arranged(transpose(inverse)),
  });
}

/** Gives the components' standard deviations. */
function requireRotatable(model: Parameters): Float64Array {
  const deviations = deviationsOf(model);
  requireAtMost(deviations.length, MAX_ROTATED_COUNT, 'The number of components to rotate', 'Use truncate.');
  const firstNull = deviations.indexOf(0);
  if (firstNull < 0) return deviations;
  throw new PCAError(
    'SINGULAR',
    `Component ${firstNull} has no variance, so its scores cannot be standardized.` +
      (firstNull > 0 ? ` Rotate pca.truncate(${firstNull}).` : ''),
  );
}

/** Each column at unit length. One that has only rounding for loadings, as a constant one does, is left out. */
function kaiserNormalized(loadings: Matrix, { columnVariances, variances }: Parameters): Matrix {
  const columns = transpose(loadings);
  const lengths = sizesOfRows(columns, length);
  const kept = [...lengths.keys()].filter((j) =>
    columnVariances
      ? columnVariances[j] > 0 && lengths[j] > FLOAT32_ANGLE * Math.sqrt(columnVariances[j] / variances![0])
      : lengths[j] > FLOAT64_ZERO,
  );
  return transpose(selectRows(scaled(columns, reciprocals(lengths)), kept));
}

/** JSON cannot hold −0, and a saved model must come back to the bit. */
function withoutNegativeZero(matrix: Matrix): Matrix {
  return { ...matrix, data: matrix.data.map((value) => value + 0) };
}
