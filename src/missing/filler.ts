// What a fitted model puts in the missing cells of plain rows.
import type { HostTable } from '../data/table.js';
import { shiftAndScale } from '../dense/columns.js';
import { type Matrix, rowRange, selectRows, stacked, zeros } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { dot } from '../dense/runs.js';
import { finish } from '../dense/work.js';
import { readHoles, rowsWhere } from './holes.js';
import { BLOCK_ROWS, takePattern } from './pattern.js';
import { type LatentModel, Posterior, writeTerms } from './posterior.js';
import { Triangles } from './triangles.js';

/** A missing cell gets its column's mean, or with `latent` its mean given the rest of the row. */
export interface Filling {
  readonly mean: Float64Array;
  /** The model of (x − mean) / units. */
  readonly latent?: LatentModel & { readonly units: Float64Array };
}

export class HostFiller {
  /** The model's part of the posterior, which each block copies into its workspace. */
  private terms?: Float64Array;

  constructor(private readonly filling: Filling) {}

  /** The table as if it lacked no cell. Only whole rows may be read. `notice` is told of each row that is filled. */
  view(table: HostTable, notice?: (row: number) => void): HostTable {
    let buffer = zeros(0, table.columns);
    return {
      ...table,
      data: undefined,
      read: (band, out, shift) => {
        if (buffer.rows < band.rows) buffer = zeros(band.rows, band.columns);
        const block = rowRange(buffer, 0, band.rows);
        const incomplete = rowsWhere(readHoles(table, band, block), Boolean);
        if (incomplete.length > 0) this.fill(block, incomplete);
        if (notice) for (const i of incomplete) notice(band.row + i);
        shiftAndScale(block, shift);
        out.set(block.data);
      },
    };
  }

  private fill(block: Matrix, incomplete: readonly number[]): void {
    const { mean, latent } = this.filling;
    const { data, columns } = block;
    const scores = latent && this.scoresOf(selectRows(block, incomplete), latent);
    const side = scores?.columns ?? 0;
    incomplete.forEach((row, i) => {
      for (let j = 0, at = row * columns; j < columns; j++, at++) {
        if (!Number.isNaN(data[at])) continue;
        data[at] = mean[j];
        if (scores)
          data[at] += latent.units[j] * dot(scores.data, i * side, latent.weights.data, j * side, side);
      }
    });
  }

  /** Overwrites the rows. */
  private scoresOf(rows: Matrix, latent: NonNullable<Filling['latent']>): Matrix {
    const { weights, noise, units } = latent;
    shiftAndScale(
      rows,
      this.filling.mean,
      units.map((unit) => 1 / unit),
    );
    const shape = { rows: Math.min(rows.rows, BLOCK_ROWS), columns: rows.columns };
    const triangles = new Triangles(weights.columns, Posterior.count(shape), shape);
    const posterior = new Posterior(triangles, weights.columns, shape);
    if (this.terms) posterior.terms.set(this.terms);
    else writeTerms(weights, posterior.terms, triangles.size);
    this.terms ??= posterior.terms.slice();
    const parts = [];
    for (let first = 0; first < rows.rows; first += BLOCK_ROWS) {
      const block = rowRange(rows, first, Math.min(first + BLOCK_ROWS, rows.rows));
      posterior.begin(takePattern(block), noise);
      const scores = finish(multiply(block, weights));
      for (let row = 0; row < block.rows;) row += posterior.infer(scores, row, noise);
      parts.push(scores);
    }
    triangles.release();
    return stacked(...parts);
  }
}
