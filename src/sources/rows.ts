// Rows as a problem: tall ones are solved as they were measured, and wide ones once centred.
import type { Samples } from '../data/samples.js';
import { samplesFor } from '../engine/choose-engine.js';
import type { Side } from '../engine/engine.js';
import { CenteredRows } from './centered-rows.js';
import { MeasuredRows } from './measured-rows.js';
import { measure } from './moments.js';
import type { ColumnSummary, Problem } from './source.js';
import { summarizeColumns, varyingCount } from './spreads.js';

/** With fewer numbers, another pass costs less than the digits that a sketch takes from the mean are worth. */
const SMALLEST_SKETCHED = 2 ** 16;

/** G pairs the columns, unless there are fewer rows and all are at hand. */
export function pairedSide({ rows, columns, table }: Samples): Side {
  return table && rows < columns ? 'rows' : 'columns';
}

/** `known` describes the real data, where these rows only stand in for it. */
export function rowsProblem(given: Samples, known?: ColumnSummary): Problem {
  const side = pairedSide(given);
  const isWide = side === 'rows';
  return {
    shape: given,
    samples: given,
    shortSide: given[side],
    longSide: isWide ? given.columns : given.rows,
    async center(engine, preprocessing, { gram, isLeadingOnly, isFewOnly }) {
      const samples = await samplesFor(engine, given);
      const { center, scale } = preprocessing;
      const { isFused, precision, viewAlignment } = engine.profile;
      // A sketch seldom vouches for many components, and a tensor that is read in place is as cheap to check afterwards.
      const isReadInPlace = !!viewAlignment && samples.table?.kind === 'tensor';
      const prefersCheck = isFused || (isReadInPlace && !!gram && !isFewOnly);
      const moments = await measure(engine, samples, {
        center,
        eachColumn: scale !== false,
        withScatter: !!gram && !isWide,
        readsScatter: gram === 'host',
        withProbes:
          !isWide &&
          !prefersCheck &&
          precision === 'float32' &&
          samples.rows * samples.columns >= SMALLEST_SKETCHED,
        // The fused kernels centre for nothing.
        mayFold: isLeadingOnly && !isFused,
        isWide,
        keepsBlocks: !gram && !isWide,
      });
      const { norm, ...columns } = summarizeColumns(moments, samples, preprocessing);
      const usedRows = samples.rootWeights?.reduce((count, root) => count + (root > 0 ? 1 : 0), 0);
      const rows = {
        engine,
        samples,
        preprocessing,
        norm,
        columns: known ? { ...columns, mean: known.mean, inputNoise: known.inputNoise } : columns,
        maxRank: Math.min(
          (usedRows ?? samples.rows) - (center ? 1 : 0),
          isWide && norm > 0 ? samples.columns : varyingCount(columns),
        ),
      };
      return isWide ? new CenteredRows(rows, moments, side, true) : new MeasuredRows(rows, moments);
    },
  };
}
