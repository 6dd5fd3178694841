import { bytes, multiplyAdd, plusProduct } from './lanes';

/** A panel holds its four rows interleaved. The last row is repeated to fill the last panel. */
export function pack(to: i32, from: i32, rowStep: i32, depthStep: i32, rows: i32, depth: i32): void {
  const step = bytes(depthStep);
  let q = bytes(to);
  for (let i = 0; i < rows; i += 4) {
    const second = stepTo(1, rows - i, rowStep);
    const third = stepTo(2, rows - i, rowStep);
    const fourth = stepTo(3, rows - i, rowStep);
    const end = q + bytes(4 * depth);
    for (let p = bytes(from + i * rowStep); q < end; p += step, q += 32) {
      v128.store(q, v128.load64_lane(p + second, v128.load64_zero(p), 1));
      v128.store(q, v128.load64_lane(p + fourth, v128.load64_zero(p + third), 1), 16);
    }
  }
}

/** Entry (i, k) of A is at `a + (i >> 2)·panelStep + (i % 4)·rowStep + k·depthStep`, packed or not. */
export function multiply(
  c: i32,
  cStep: i32,
  a: i32,
  panelStep: i32,
  rowStep: i32,
  depthStep: i32,
  b: i32,
  rows: i32,
  columns: i32,
  depth: i32,
  factor: f64,
  lowerOnly: bool,
): void {
  const step = bytes(depthStep);
  for (let i = 0; i < rows; i += 4, a += panelStep) {
    const second = stepTo(1, rows - i, rowStep);
    const third = stepTo(2, rows - i, rowStep);
    const fourth = stepTo(3, rows - i, rowStep);
    const columnEnd = lowerOnly ? min(columns, i + 4) : columns;
    let q = bytes(b);
    for (let j = 0; j < columnEnd; j += 4) {
      // A tile of 4 × 4 sums. These and their operands fill the vector registers of x86.
      let left0 = f64x2.splat(0),
        left1 = left0,
        left2 = left0,
        left3 = left0,
        right0 = left0,
        right1 = left0,
        right2 = left0,
        right3 = left0;
      const end = q + bytes(4 * depth);
      let p = bytes(a);
      // The loops differ only in their addresses. The first has fixed offsets, which some engines run faster.
      if (rowStep === 1) {
        for (; q < end; p += step, q += 32) {
          const left = v128.load(q),
            right = v128.load(q, 16);
          const a0 = v128.load64_splat(p),
            a1 = v128.load64_splat(p, 8),
            a2 = v128.load64_splat(p, 16),
            a3 = v128.load64_splat(p, 24);
          left0 = multiplyAdd(left0, a0, left);
          right0 = multiplyAdd(right0, a0, right);
          left1 = multiplyAdd(left1, a1, left);
          right1 = multiplyAdd(right1, a1, right);
          left2 = multiplyAdd(left2, a2, left);
          right2 = multiplyAdd(right2, a2, right);
          left3 = multiplyAdd(left3, a3, left);
          right3 = multiplyAdd(right3, a3, right);
        }
      } else {
        for (; q < end; p += step, q += 32) {
          const left = v128.load(q),
            right = v128.load(q, 16);
          const a0 = v128.load64_splat(p),
            a1 = v128.load64_splat(p + second),
            a2 = v128.load64_splat(p + third),
            a3 = v128.load64_splat(p + fourth);
          left0 = multiplyAdd(left0, a0, left);
          right0 = multiplyAdd(right0, a0, right);
          left1 = multiplyAdd(left1, a1, left);
          right1 = multiplyAdd(right1, a1, right);
          left2 = multiplyAdd(left2, a2, left);
          right2 = multiplyAdd(right2, a2, right);
          left3 = multiplyAdd(left3, a3, left);
          right3 = multiplyAdd(right3, a3, right);
        }
      }
      const at = c + i * cStep + j;
      inline.always(addToRow(at, columns - j, left0, right0, factor));
      if (i + 1 < rows) inline.always(addToRow(at + cStep, columns - j, left1, right1, factor));
      if (i + 2 < rows) inline.always(addToRow(at + 2 * cStep, columns - j, left2, right2, factor));
      if (i + 3 < rows) inline.always(addToRow(at + 3 * cStep, columns - j, left3, right3, factor));
    }
  }
}

/** The distance from a panel's first row to a later one, or to the last if fewer are left. */
function stepTo(later: i32, rowsLeft: i32, rowStep: i32): usize {
  return bytes(min(later, rowsLeft - 1) * rowStep);
}

/** Adds `factor` times four sums to a row that has room for `room` of them. */
function addToRow(at: i32, room: i32, left: v128, right: v128, factor: f64): void {
  let p = bytes(at);
  if (room >= 2) {
    v128.store(p, plusProduct(v128.load(p), left, f64x2.splat(factor)));
    p += 16;
    left = right;
  }
  if (room >= 4) v128.store(p, plusProduct(v128.load(p), left, f64x2.splat(factor)));
  else if (room & 1) store<f64>(p, load<f64>(p) + f64x2.extract_lane(left, 0) * factor);
}
