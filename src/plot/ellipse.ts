// The region in which a new point of a bivariate normal group falls with a given probability.
import type { Pair, Points } from './scores.js';

const SEGMENTS = 72;

/** A closed outline. Points on a line give a segment of that line, and fewer than three give nothing. */
export function confidenceEllipse({ x, y, rows }: Points, confidence: number): Pair[] {
  const n = rows.length;
  if (n < 3) return [];
  const total = (term: (row: number) => number) => rows.reduce((sum, row) => sum + term(row), 0);
  const [meanX, meanY] = [total((row) => x[row]) / n, total((row) => y[row]) / n];
  const varianceX = total((row) => (x[row] - meanX) ** 2) / (n - 1);
  const varianceY = total((row) => (y[row] - meanY) ** 2) / (n - 1);
  const covariance = total((row) => (x[row] - meanX) * (y[row] - meanY)) / (n - 1);

  // The covariance's Cholesky factor [[a, 0], [b, c]] maps a circle onto the ellipse.
  const a = Math.sqrt(varianceX);
  const b = a && covariance / a;
  const c = Math.sqrt(Math.max(0, varianceY - b * b));
  const radius = Math.sqrt(squaredRadius(n, confidence));
  return Array.from({ length: SEGMENTS + 1 }, (_, step) => {
    const angle = (2 * Math.PI * step) / SEGMENTS;
    const [u, v] = [radius * Math.cos(angle), radius * Math.sin(angle)];
    return [meanX + a * u, meanY + b * u + c * v];
  });
}

/** Hotelling's limit for a new point, 2(n² − 1) / (n(n − 2)) · F(2, n − 2). With 2 degrees of freedom F has a closed form. */
function squaredRadius(n: number, confidence: number): number {
  return (n - 1 / n) * Math.expm1((-2 * Math.log1p(-confidence)) / (n - 2));
}
