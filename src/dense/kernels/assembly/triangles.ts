import { bytes, multiplyAdd } from './lanes';

/** Column c is moved to `scratch`, with −1 in its own place. Subtracting its outer product then also refills it. */
export function sweep(triangles: i32, scratch: i32, side: i32, c: i32): void {
  const own = bytes(triangles + 4 * c * (c + 3));
  const factors = bytes(scratch + 8 * side);
  for (let lane: usize = 0; lane < 64; lane += 16) {
    v128.store(factors + lane, f64x2.div(f64x2.splat(-1), v128.load(own + lane)));
    v128.store(own + lane, f64x2.splat(-1));
  }
  for (let i = 0, p = own - bytes(8 * c); i < side; p += ++i <= c ? 64 : bytes(8 * i)) {
    for (let lane: usize = 0; lane < 64; lane += 16) {
      v128.store(bytes(scratch + 8 * i) + lane, v128.load(p + lane));
      v128.store(p + lane, f64x2.splat(0));
    }
  }
  for (let last = bytes(scratch), p = bytes(triangles); last < factors; last += 64) {
    const left0 = f64x2.mul(v128.load(last), v128.load(factors)),
      left1 = f64x2.mul(v128.load(last, 16), v128.load(factors, 16)),
      left2 = f64x2.mul(v128.load(last, 32), v128.load(factors, 32)),
      left3 = f64x2.mul(v128.load(last, 48), v128.load(factors, 48));
    for (let q = bytes(scratch); q <= last; p += 64, q += 64) {
      v128.store(p, multiplyAdd(v128.load(p), left0, v128.load(q)));
      v128.store(p, multiplyAdd(v128.load(p, 16), left1, v128.load(q, 16)), 16);
      v128.store(p, multiplyAdd(v128.load(p, 32), left2, v128.load(q, 32)), 32);
      v128.store(p, multiplyAdd(v128.load(p, 48), left3, v128.load(q, 48)), 48);
    }
  }
}
