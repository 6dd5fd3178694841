import { plainRows } from '../data/forms.js';
import * as rule from '../data/options.js';
import type { Matrix } from '../dense/matrix.js';
import { orthogonalityDefects } from '../dense/orthogonality.js';
import { MAX_MODEL_SIZE, requireAtMost } from '../limits.js';
import { Fields, within } from './fields.js';

/** Loose enough for axes that were printed with five digits. */
const ORTHONORMALITY = 1e-4;

/** A matrix with orthonormal rows, of any size and in any plain form. */
export function readBasis(fields: Fields, name: string): Matrix {
  return requireOrthonormal(fields, name, readAnyMatrix(fields, name));
}

export function readAnyMatrix(fields: Fields, name: string): Matrix {
  const given = fields.value(name, rule.matrix);
  const { leading, columns, featureNames, data, row } = within(fields, name, () => plainRows(given, {}));
  const [rows] = leading;
  if (leading.length !== 1 || featureNames || rows * columns === 0)
    throw fields.error(`${name} must be a matrix, in which ${name}[0] is a row of numbers.`);
  requireAtMost(rows * columns, MAX_MODEL_SIZE, `The size of ${name}`, 'Keep fewer rows.');
  const rowAt = (i: number) =>
    data?.subarray(i * columns, (i + 1) * columns) ?? Array.from(row(i, 0, columns));
  const list = Array.isArray(given)
    ? given
    : within(fields, name, () => Array.from({ length: rows }, (_, i) => rowAt(i)));
  return new Fields({ [name]: list }, fields.code).matrix(name, rows, columns);
}

export function requireOrthonormal(fields: Fields, name: string, basis: Matrix): Matrix {
  // A matrix that needed no converting came from toBytes, and its checksum shows it unchanged.
  if (fields.source[name] === basis) return basis;
  const tolerance = ORTHONORMALITY * Math.max(1, Math.sqrt(basis.rows) / 4);
  const bad = orthogonalityDefects(basis).findIndex((defect) => !(Math.abs(defect) <= tolerance));
  if (bad < 0) return basis;
  throw fields.error(
    `The rows of ${name} must have length 1 and be orthogonal, but row ${bad} is not. Give one axis in each row.`,
  );
}
