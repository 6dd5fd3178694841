import { rowOf } from '../dense/matrix.js';
import { toArray } from '../dense/vector.js';
import { MAX_SAVED_SIZE, requireAtMost } from '../limits.js';
import { countOf, type Description, encoded, type Numbers, type SavedModel } from './format.js';

export function jsonOf(model: Description): SavedModel {
  let count = 0;
  encoded(model, (numbers) => (count += countOf(numbers)));
  const advice = 'No string can hold them. Use toBytes, or keep fewer components: a PCA has truncate.';
  requireAtMost(count, MAX_SAVED_SIZE, 'The count of numbers to save', advice);
  return encoded(model, arraysOf);
}

function arraysOf(numbers: Numbers): unknown[] {
  if ('data' in numbers) return Array.from({ length: numbers.rows }, (_, i) => arraysOf(rowOf(numbers, i)));
  if (!ArrayBuffer.isView(numbers)) return numbers.map(arraysOf);
  const values = toArray(numbers);
  // Adding 0 turns −0, which JSON cannot hold, into 0.
  for (let i = 0; i < values.length; i++) values[i] += 0;
  return values;
}
