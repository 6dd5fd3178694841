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
    async center(engine, preprocessing, { needsGram, isLeadingOnly }) {
      const samples = await samplesFor(engine, given);
      const { center, scale } = preprocessing;
      const moments = await measure(engine, samples, {
        center,
        eachColumn: scale !== false,
        withScatter: needsGram && !isWide,
        withProbes:
          !isWide &&
          engine.profile.precision === 'float32' &&
          samples.rows * samples.columns >= SMALLEST_SKETCHED,
        mayFold: isLeadingOnly,
        needsOnlyTotal: isWide,
        keepsBlocks: !needsGram && !isWide,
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
