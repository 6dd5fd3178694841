// Stages applied to sparse rows. Only a result that is as wide as the rows has them written out, a block at a time.
import type { HostTable } from '../data/table.js';
import type { Matrix } from '../dense/matrix.js';
import type { Work } from '../dense/work.js';
import { type CenteredSparse, centered, expandRow } from '../sparse/centered.js';
import { cancellingColumns } from '../sparse/columns.js';
import type { Sparse } from '../sparse/matrix.js';
import { SparseProduct } from '../sparse/product.js';
import { SquaredImages } from '../sparse/residuals.js';
import { withScalingMerged } from './merged-stages.js';
import { applyStages, mapOnHost } from './on-host.js';
import type { Stage } from './stage.js';

/** It keeps what it has prepared of the stages, so that a later query takes time only for its own entries. */
export class SparseMap {
  private readonly stages: readonly Stage[];
  private readonly mean: Float64Array;
  private product?: SparseProduct;
  private squares?: SquaredImages;

  /** With `needsOnlyLengths`, an image may be replaced by one number of the same length. */
  constructor(
    stages: readonly Stage[],
    private readonly needsOnlyLengths: boolean,
  ) {
    const [first, ...rest] = withScalingMerged(stages, startsWithProduct);
    this.stages = [{ ...first, shift: undefined }, ...rest];
    this.mean = first.shift ?? new Float64Array(first.inputs);
  }

  /** As `mapOnHost`. */
  *apply(matrix: Sparse, use: (image: Matrix, row: number) => void): Work<void> {
    const { stages, mean } = this;
    const [first, ...rest] = stages;
    const { factors, diagonal, offset } = first;
    const a = yield* centered(matrix, { mean, cancelling: yield* cancellingColumns(matrix, mean) });
    if (startsWithProduct(first)) {
      const later = [{ ...first, factors: factors.slice(1) }, ...rest];
      this.product ??= new SparseProduct(factors[0]);
      yield* this.product.eachBlock(a, (block, row) => use(applyStages(block, later), row));
    } else if (this.needsOnlyLengths && diagonal && factors.length === 2 && !offset && rest.length === 0) {
      this.squares ??= new SquaredImages({ left: factors[0], right: factors[1], diagonal });
      use({ rows: a.rows, columns: 1, data: (yield* this.squares.of(a)).map(Math.sqrt) }, 0);
    } else yield* mapOnHost(fullRows(a), stages, use);
  }

  dispose(): void {
    this.product?.release();
    this.squares?.release();
    this.product = undefined;
  }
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
