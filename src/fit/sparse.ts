// A sparse matrix that the user passed, checked against the options of a fit.
import type { Keyed } from '../data/common-forms.js';
import { sizeOf } from '../data/features.js';
import type { Reading } from '../data/reading.js';
import { wrongWidth } from '../data/results.js';
import { requireEnough, weighted } from '../data/samples.js';
import { epsilonOf } from '../data/table.js';
import { PCAError } from '../errors.js';
import type { Missing } from '../missing/method.js';
import type { SparseSamples } from '../sources/sparse-rows.js';
import { readSparse, sparseShape } from '../sparse/read.js';
import type { Task } from '../task.js';
import type { FitOptions } from './options.js';

export async function sparseSamples(
  input: Keyed,
  { weights, ddof = 1, missing = 'error' }: FitOptions<Missing>,
  reading: Reading,
  task: Task,
): Promise<SparseSamples> {
  const [rows, columns] = sparseShape(input);
  const { featureNames, sampleShape } = reading;
  if (missing !== 'error') {
    throw new PCAError(
      'INVALID_OPTION',
      `missing: '${missing}' does not serve a sparse matrix, whose absent entries are zeros. Leave it out, or pass dense rows.`,
    );
  }
  if (reading.needsNames) {
    throw new PCAError(
      'INVALID_OPTION',
      'columns picks fields of records, but got a sparse matrix. To name its columns, use featureNames.',
    );
  }
  const width = featureNames?.length ?? (sampleShape ? sizeOf(sampleShape) : columns);
  if (width !== columns) throw wrongWidth(width, reading, `a sparse matrix of shape [${rows}, ${columns}]`);
  const samples = weighted(
    { rows, columns, featureNames, count: rows, epsilon: epsilonOf(input.data) },
    weights,
  );
  requireEnough(samples, ddof);
  return { ...samples, matrix: await task.run(readSparse(input, featureNames)) };
}
