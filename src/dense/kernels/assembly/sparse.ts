// Products with compressed rows, for a strip of eight vectors at a time.
import { bytes, multiplyAdd } from './lanes';

export function sparseScores(
  scores: i32,
  vectors: i32,
  width: i32,
  step: i32,
  starts: i32,
  indices: i32,
  values: i32,
  row: i32,
  end: i32,
): void {
  for (let to = bytes(scores); row < end; row++, to += bytes(step)) {
    const first = integerAt(starts, row);
    const last = integerAt(starts, row + 1);
    for (let c = 0; c < width; c += 8) {
      let score0 = f64x2.splat(0),
        score1 = score0,
        score2 = score0,
        score3 = score0;
      for (let at = first; at < last; at++) {
        const value = v128.load64_splat(bytes(values + at));
        const p = bytes(vectors + c + step * integerAt(indices, at));
        score0 = multiplyAdd(score0, value, v128.load(p));
        score1 = multiplyAdd(score1, value, v128.load(p, 16));
        score2 = multiplyAdd(score2, value, v128.load(p, 32));
        score3 = multiplyAdd(score3, value, v128.load(p, 48));
      }
      const q = to + bytes(c);
      v128.store(q, score0);
      v128.store(q, score1, 16);
      v128.store(q, score2, 32);
      v128.store(q, score3, 48);
    }
  }
}

export function addSparseImages(
  images: i32,
  scores: i32,
  starts: i32,
  indices: i32,
  values: i32,
  row: i32,
  end: i32,
): void {
  for (let from = bytes(scores); row < end; row++, from += 64) {
    const score0 = v128.load(from),
      score1 = v128.load(from, 16),
      score2 = v128.load(from, 32),
      score3 = v128.load(from, 48);
    for (let at = integerAt(starts, row), last = integerAt(starts, row + 1); at < last; at++) {
      const value = v128.load64_splat(bytes(values + at));
      const p = bytes(images + 8 * integerAt(indices, at));
      v128.store(p, multiplyAdd(v128.load(p), value, score0));
      v128.store(p, multiplyAdd(v128.load(p, 16), value, score1), 16);
      v128.store(p, multiplyAdd(v128.load(p, 32), value, score2), 32);
      v128.store(p, multiplyAdd(v128.load(p, 48), value, score3), 48);
    }
  }
}

function integerAt(list: i32, index: i32): i32 {
  return load<i32>(bytes(list) + ((<usize>index) << 2));
}
