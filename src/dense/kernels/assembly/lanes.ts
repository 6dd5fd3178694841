// A vector holds two float64 numbers, its lanes.

/** A position or a step in the heap, in bytes. */
export function bytes(entries: i32): usize {
  return (<usize>entries) << 3;
}

/** sum + a·b. */
export function plusProduct(sum: v128, a: v128, b: v128): v128 {
  return f64x2.add(sum, f64x2.mul(a, b));
}

/** The same in one instruction, which may round only once, in the build for engines that have it. */
export function multiplyAdd(sum: v128, a: v128, b: v128): v128 {
  return ASC_FEATURE_RELAXED_SIMD ? f64x2.relaxed_madd(a, b, sum) : plusProduct(sum, a, b);
}

export function sumOfLanes(vector: v128): f64 {
  return f64x2.extract_lane(vector, 0) + f64x2.extract_lane(vector, 1);
}
