// Fields that several kinds of model have.
import * as rule from '../data/options.js';
import type { Matrix } from '../dense/matrix.js';
import { orthogonalityDefects } from '../dense/orthogonality.js';
import type { FitInfo } from '../fit/finish.js';
import type { Fields } from './fields.js';

/** Loose enough for axes that were printed with five digits. */
const ORTHONORMALITY = 1e-4;

export function readWidth(fields: Fields): number {
  return fields.value('nFeatures', rule.positiveInteger);
}

/** A matrix with orthonormal rows. */
export function readBasis(fields: Fields, name: string, rows?: number, columns?: number): Matrix {
  const basis = fields.matrix(name, rows, columns);
  const tolerance = ORTHONORMALITY * Math.max(1, Math.sqrt(basis.rows) / 4);
  const bad = orthogonalityDefects(basis).findIndex((defect) => !(Math.abs(defect) <= tolerance));
  if (bad < 0) return basis;
  throw fields.error(
    `The rows of ${name} must have length 1 and be orthogonal, but row ${bad} is not. Give one axis in each row.`,
  );
}

/** No scale is saved as `false`, so that a field that went missing is not taken for it. */
export function readScale(fields: Fields, size: number): Float64Array | undefined {
  const isFalse = { expected: 'false', accepts: (value: unknown) => value === false };
  return fields.value('scale', rule.either(rule.vector, isFalse))
    ? fields.vector('scale', size, rule.positive)
    : undefined;
}

export const text: rule.Rule = { expected: 'a string', accepts: (value) => typeof value === 'string' };

export function readEngineInfo(fields: Fields): Pick<FitInfo, 'backend' | 'precision'> {
  const info = fields.nested('info');
  return {
    backend: info.value('backend', text),
    precision: info.value('precision', rule.oneOf('float32', 'float64')),
  };
}

export function readInfo(fields: Fields): FitInfo {
  const info = fields.nested('info');
  return {
    ...readEngineInfo(fields),
    solver: info.value('solver', rule.oneOf('eig', 'svd', 'qr', 'none')),
    iterations: info.value('iterations', rule.nonNegative),
  };
}

export function wholeNumber(least: number, most: number): rule.Rule {
  return rule.number(
    `a whole number from ${least} to ${most}`,
    (n) => Number.isInteger(n) && n >= least && n <= most,
  );
}
