// Seeded data with known principal components. It shares no code with the library.

/** Uniform on [0, 1), from a 32-bit xorshift with a multiplied output. */
export function uniform(seed: number) {
  let state = Math.imul(seed + 1, 0x2c9277b5) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (Math.imul(state, 0x2545f491) >>> 0) / 2 ** 32;
  };
}

export function gaussian(seed: number) {
  const next = uniform(seed);
  return () => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next());
}

export const tabulate = <T>(length: number, entry: (i: number) => T) =>
  Array.from({ length }, (_, i) => entry(i));

export function randomRows(rows: number, columns: number, seed = 1) {
  const next = gaussian(seed);
  return tabulate(rows, () => tabulate(columns, next));
}

export function dot(a: ArrayLike<number>, b: ArrayLike<number>) {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

/** Random orthonormal rows. With `centered`, each also sums to 0. */
export function orthonormalRows(count: number, length: number, seed = 1, centered = false) {
  const done = centered ? [tabulate(length, () => length ** -0.5)] : [];
  for (const row of randomRows(count, length, seed)) {
    for (const other of [...done, ...done]) {
      const overlap = dot(row, other);
      for (let j = 0; j < length; j++) row[j] -= overlap * other[j];
    }
    const size = Math.sqrt(dot(row, row));
    done.push(row.map((value) => value / size));
  }
  return done.slice(centered ? 1 : 0);
}

/** Rows whose sample variances (ddof 1) are exactly `variances`. There may be at most min(rows − 1, columns). */
export function planted(rows: number, columns: number, variances: number[], seed = 1) {
  const scores = orthonormalRows(variances.length, rows, seed, true);
  const components = orthonormalRows(variances.length, columns, seed + 1000);
  const data = tabulate(rows, (i) => {
    const row = tabulate(columns, () => 0);
    variances.forEach((variance, c) => {
      const score = scores[c][i] * Math.sqrt(variance * (rows - 1));
      for (let j = 0; j < columns; j++) row[j] += score * components[c][j];
    });
    return row;
  });
  return { rows: data, variances, components };
}

/** Named spectra of a given length, largest first. */
export const SPECTRA = {
  geometric: (count: number) => tabulate(count, (i) => 10 ** ((-6 * i) / count)),
  flat: (count: number) => tabulate(count, () => 2),
  clustered: (count: number) => tabulate(count, (i) => 4 ** -Math.floor(i / 7) * (1 - 1e-6 * (i % 7))),
  'rank-deficient': (count: number) => tabulate(Math.min(count, 3), (i) => 9 - 4 * i),
  'power law': (count: number) => tabulate(count, (i) => 1 / (i + 1)),
};

export const toFloat32 = (rows: number[][]) => rows.map((row) => row.map(Math.fround));
