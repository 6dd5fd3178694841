// A stream's summary as a problem.
import { flatTable } from '../data/host-table.js';
import { type Samples, samplesOf } from '../data/samples.js';
import { type Matrix, rowOf, rowVector, stacked, zeros } from '../dense/matrix.js';
import { FLOAT64_PROFILE } from '../engine/profile.js';
import { PCAError } from '../errors.js';
import { CovarianceSource } from './covariance.js';
import { rowsProblem } from './rows.js';
import { LARGEST_VARIANCE, type Problem } from './source.js';
import { type Spreads, summarizeColumns } from './spreads.js';
import { meanOf, scatterDiagonal, type Summary } from './summary.js';

export function summaryProblem(summary: Summary, featureNames?: readonly string[]): Problem {
  const { rows, count, scatter, root, backend } = summary;
  const { columns } = scatter;
  return {
    shape: { rows, columns, count, featureNames },
    shortSide: columns,
    longSide: columns,
    samples: root && standIns(root),
    needsFloat64: !!root,
    roundedOn: root ? undefined : backend,
    center(engine, preprocessing, use) {
      const { center, scale, ddof } = preprocessing;
      const spreads = spreadsOf(summary, center, scale === true);
      const described = summarizeColumns(spreads, { ...summary, columns }, preprocessing);
      // Without centring, the mean is one more row of the root.
      const mean = meanOf(summary).map((value) => (center ? 0 : value * Math.sqrt(count)));
      if (root) {
        const all = stacked(root, rowVector(mean));
        const gain = Math.sqrt(all.rows) / Math.sqrt(count - ddof);
        const problem = rowsProblem(
          standIns({ ...all, data: all.data.map((value) => gain * value) }),
          described,
        );
        return problem.center(engine, { center: false, scale: described.scale ?? false, ddof: 0 }, use);
      }
      const matrix = zeros(columns, columns);
      for (let i = 0; i < columns; i++) {
        const [from, to] = [rowOf(scatter, i), rowOf(matrix, i)];
        for (let j = 0; j < columns; j++) to[j] = (from[j] + mean[i] * mean[j]) / (count - ddof);
      }
      const entryError = summary.noiseFloor / 2 + SUMMARY_ERROR;
      const covariance = { matrix, entryError, maxRank: rows - (center ? 1 : 0), isSummed: true };
      return Promise.resolve(new CovarianceSource(engine, described, covariance));
    },
  };
}

/** A summary's entry is a sum of sums, from many blocks and merges. */
const SUMMARY_ERROR = 4 * FLOAT64_PROFILE.sumError;

/** A root's rows have the same second moments about zero as the data has about its mean. */
function standIns({ rows, columns, data }: Matrix): Samples {
  return samplesOf(flatTable(data, [rows, columns]));
}

/** `eachColumn` says whether every column counts, however small beside the others. */
export function spreadsOf(summary: Summary, center: boolean, eachColumn: boolean): Spreads {
  const mean = meanOf(summary);
  const squares = scatterDiagonal(summary);
  const isTiny = (value: number) => value / summary.count < 1 / LARGEST_VARIANCE;
  const varying = squares.filter((value) => value > 0);
  if (eachColumn ? varying.some(isTiny) : varying.length > 0 && varying.every(isTiny)) {
    throw new PCAError('OUT_OF_RANGE', "The data's variances are too small for float64. Rescale it.");
  }
  const spread = squares.map((value, j) =>
    Math.hypot(Math.sqrt(value / summary.count), center ? 0 : mean[j]),
  );
  return { mean: center ? mean : mean.map(() => 0), spread };
}
