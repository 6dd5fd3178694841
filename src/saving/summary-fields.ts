import * as rule from '../data/options.js';
import { isRecord } from '../data/table.js';
import { rowOf, zeros } from '../dense/matrix.js';
import type { PCAOptions } from '../fit/options.js';
import { MAX_SUMMARY_SIDE, requireAtMost } from '../limits.js';
import { unlessError } from '../missing/method.js';
import type { Summary } from '../sources/summary.js';
import { type Fields, listIn } from './fields.js';
import { type Description, description } from './format.js';
import { readWidth, text, wholeNumber } from './shared-fields.js';

export interface StreamState {
  readonly options: PCAOptions;
  readonly summary?: Summary;
  readonly featureNames?: readonly string[];
}

export function describeSummary({ options, summary, featureNames }: StreamState): Description {
  const { signal, onProgress, ...rest } = options;
  const plain = { ...rest, missing: unlessError(options.missing) };
  const version = plain.missing
    ? 3
    : (options.columns ?? options.featureNames ?? options.sampleShape)
      ? 2
      : 1;
  if (!summary) return description('IncrementalPCA', { options: plain, rows: 0 }, version);
  const { rows, scatter, root, origin, offset, count, epsilon, noiseFloor, backend } = summary;
  const fields = {
    options: plain,
    rows,
    nSamples: count,
    nFeatures: origin.length,
    featureNames,
    epsilon,
    blur: noiseFloor,
    backend,
    origin,
    offset,
    scatter: lowerRows(origin.length, (i) => rowOf(scatter, i)),
    root,
  };
  return description('IncrementalPCA', fields, version);
}

/** The rows of a lower triangle, each cut from the start of `from(i)`. */
function lowerRows(size: number, from: (index: number) => Float64Array): Float64Array[] {
  return Array.from({ length: size }, (_, i) => from(i).subarray(0, i + 1));
}

/** JSON holds the triangle's rows apart, and bytes hold them end to end. */
function readTriangle(fields: Fields, d: number): Float64Array[] {
  const given = listIn(fields, 'scatter');
  if (ArrayBuffer.isView(given)) {
    const packed = fields.vector('scatter', (d * (d + 1)) / 2);
    return lowerRows(d, (i) => packed.subarray((i * (i + 1)) / 2));
  }
  if (given.length !== d) throw fields.error(`scatter must have ${d} rows, but has ${given.length}.`);
  return Array.from(given, (row, i) =>
    rule.readVector(`scatter[${i}]`, row, i + 1, rule.finite, 'INVALID_MODEL'),
  );
}

export function loadSummary(fields: Fields): StreamState {
  fields.type('IncrementalPCA');
  const options = fields.value<PCAOptions>('options', { expected: 'an object', accepts: isRecord });
  const rows = fields.value<number>('rows', wholeNumber(0, Number.MAX_SAFE_INTEGER));
  if (rows === 0) return { options };
  const d = readWidth(fields);
  requireAtMost(d, MAX_SUMMARY_SIDE, 'nFeatures', 'No summary is that wide.');
  const lower = readTriangle(fields, d);
  const scatter = zeros(d, d);
  lower.forEach((row, i) => {
    if (row[i] < 0) throw fields.error(`scatter[${i}][${i}] must be 0 or more, but is ${row[i]}.`);
    row.forEach((value, j) => {
      // No correlation exceeds 1. The room is for rounding, which is large where squares underflow.
      if (Math.abs(value) > 2 * Math.sqrt(row[i]) * Math.sqrt(lower[j][j]))
        throw fields.error(`scatter[${i}][${j}] is ${value}, too large for the diagonal.`);
      scatter.data[i * d + j] = scatter.data[j * d + i] = value;
    });
  });
  const summary = {
    rows,
    scatter,
    root: fields.has('root') ? fields.matrix('root', d, d) : undefined,
    count: fields.value<number>('nSamples', rule.nonNegative),
    origin: fields.vector('origin', d),
    offset: fields.vector('offset', d),
    epsilon: fields.value<number>('epsilon', rule.fraction),
    noiseFloor: fields.value<number>('blur', rule.nonNegative),
    backend: fields.optional<string>('backend', text),
  };
  return { options, summary, featureNames: fields.features(d).featureNames };
}
