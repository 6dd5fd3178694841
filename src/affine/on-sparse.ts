// Stages applied to sparse rows. Only a result that is as wide as the rows has them written out, a block at a time.
import type { HostTable } from '../data/table.js';
import type { Matrix } from '../dense/matrix.js';
import type { Work } from '../dense/work.js';
import { type CenteredSparse, centered, expandRow } from '../sparse/centered.js';
import { cancellingColumns } from '../sparse/columns.js';
import type { Sparse } from '../sparse/matrix.js';
import { eachProductBlock } from '../sparse/product.js';
import { squaredImages } from '../sparse/residuals.js';
import { withScalingMerged } from './merged-stages.js';
import { applyStages, mapOnHost } from './on-host.js';
import type { Stage } from './stage.js';

/** As `mapOnHost`. With `needsOnlyLengths`, an image may be replaced by one number of the same length. */
export function* mapSparse(
  matrix: Sparse,
  stages: readonly Stage[],
  needsOnlyLengths: boolean,
  use: (image: Matrix, row: number) => void,
): Work<void> {
  if (matrix.rows === 0) return;
  const [first, ...rest] = withScalingMerged(stages, startsWithProduct);
  const { shift: mean = new Float64Array(matrix.columns), factors, diagonal } = first;
  const a = yield* centered(matrix, { mean, cancels: yield* cancellingColumns(matrix, mean) });
  const afterShift = { ...first, shift: undefined };

  if (startsWithProduct(first)) {
    const later = [{ ...afterShift, factors: factors.slice(1) }, ...rest];
    yield* eachProductBlock(a, factors[0], (block, row) => use(applyStages(block, later), row));
  } else if (needsOnlyLengths && diagonal && factors.length === 2 && !first.offset && rest.length === 0) {
    const squares = yield* squaredImages(a, { left: factors[0], right: factors[1], diagonal });
    use({ rows: a.rows, columns: 1, data: squares.map(Math.sqrt) }, 0);
  } else yield* mapOnHost(fullRows(a), [afterShift, ...rest], use);
}

function startsWithProduct({ factors, diagonal }: Stage): boolean {
  return factors.length > 0 && !diagonal;
}

function fullRows(a: CenteredSparse): HostTable {
  const { rows, columns } = a;
  return {
    kind: 'host',
    rows,
    columns,
    epsilon: Number.EPSILON,
    read(region, out) {
      for (let i = 0; i < region.rows; i++) expandRow(a, region.row + i, out as Float64Array, i * columns);
    },
  };
}
