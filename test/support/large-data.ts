// Large data with a known answer, made in time linear in its size.
import { gaussian, orthonormalRows, tabulate } from './planted.js';

/** Flat float32 data of rank `variances.length` about a mean of 1. Its scores are orthogonal waves. */
export function waves(rows: number, columns: number, variances: number[]) {
  const components = orthonormalRows(variances.length, columns);
  const sizes = variances.map((variance) => Math.sqrt((2 * variance * (rows - 1)) / rows));
  const data = new Float32Array(rows * columns);
  for (let i = 0; i < rows; i++) {
    const scores = sizes.map((size, c) => size * Math.cos((2 * Math.PI * (7 * c + 3) * i) / rows + c));
    for (let j = 0; j < columns; j++) {
      let value = 1;
      for (let c = 0; c < scores.length; c++) value += scores[c] * components[c][j];
      data[i * columns + j] = value;
    }
  }
  return { data, shape: [rows, columns] as [number, number], variances, components };
}

/** Flat float32 noise whose columns shrink, so that every solver has work to do. */
export function noise(rows: number, columns: number) {
  const next = gaussian(1);
  const sizes = tabulate(columns, (j) => 1 / (1 + (j % 50)));
  const data = new Float32Array(rows * columns).map((_, i) => next() * sizes[i % columns]);
  return { data, shape: [rows, columns] as [number, number] };
}
