import { isRecord } from '../data/host-table.js';
import * as rule from '../data/options.js';
import { rowOf, zeros } from '../dense/matrix.js';
import { toArray } from '../dense/vector.js';
import type { PCAOptions } from '../fit/options.js';
import { MAX_SUMMARY_SIDE, requireAtMost } from '../limits.js';
import type { Summary } from '../sources/summary.js';
import { type Fields, requireSaveable, type SavedModel, savedModel } from './format.js';
import { text, wholeNumber } from './shared-fields.js';

export interface StreamState {
  readonly options: PCAOptions;
  readonly summary?: Summary;
  readonly featureNames?: readonly string[];
}

export function saveSummary({ options, summary, featureNames }: StreamState): SavedModel {
  const { signal, onProgress, ...plain } = options;
  const header = { options: JSON.parse(JSON.stringify(plain)) as unknown, rows: summary?.rows ?? 0 };
  if (!summary) return savedModel('IncrementalPCA', header);
  const { scatter, root, origin, offset, count, epsilon, noiseFloor, backend } = summary;
  const d = origin.length;
  requireSaveable((d * (d + 5)) / 2 + (root ? d * d : 0), 'Merge in memory instead.');
  // Adding 0 turns −0, which JSON cannot hold, into 0.
  const list = (values: Float64Array) => toArray(values.map((value) => value + 0));
  return savedModel('IncrementalPCA', {
    ...header,
    nSamples: count,
    nFeatures: d,
    featureNames,
    epsilon,
    blur: noiseFloor,
    backend,
    origin: list(origin),
    offset: list(offset),
    scatter: Array.from({ length: d }, (_, i) => list(rowOf(scatter, i).subarray(0, i + 1))),
    root: root && Array.from({ length: d }, (_, i) => list(rowOf(root, i))),
  });
}

export function loadSummary(fields: Fields): StreamState {
  fields.type('IncrementalPCA');
  const options = fields.value<PCAOptions>('options', { expected: 'an object', accepts: isRecord });
  const rows = fields.value<number>('rows', wholeNumber(0, Number.MAX_SAFE_INTEGER));
  if (rows === 0) return { options };
  const d = fields.value<number>('nFeatures', rule.positiveInteger);
  requireAtMost(d, MAX_SUMMARY_SIDE, 'nFeatures', 'No summary is that wide.');
  const given = fields.list('scatter');
  if (given.length !== d) throw fields.error(`scatter must have ${d} rows, but has ${given.length}.`);
  const lower = Array.from(given, (row, i) =>
    rule.readVector(`scatter[${i}]`, row, i + 1, rule.finite, 'INVALID_MODEL'),
  );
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
  return { options, summary, featureNames: fields.featureNames(d) };
}
