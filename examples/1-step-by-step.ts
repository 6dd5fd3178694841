// PCA as the textbook does it, from the exported pieces, checked against PCA.fit.
import assert from 'node:assert';
import { AffineMap, chain, linalg, PCA, Standardizer } from 'tfjs-pca';
import { loadData } from './support.js';

const { rows } = loadData('wine');
const k = 3;

// 1. Give every column a mean of 0 and a standard deviation of 1.
const standardizer = await Standardizer.fit(rows);
const z = standardizer.transform(rows);

// 2. Form the covariance matrix.
const product = (a: number, b: number) => z.reduce((sum, row) => sum + row[a] * row[b], 0);
const covariance = z[0].map((_, a) => z[0].map((_, b) => product(a, b) / (z.length - 1)));

// 3. Take its leading eigenvectors. They come as columns, and a basis has one axis in each row.
const { values, vectors } = await linalg.eigh(covariance, { k });
const basis = values.map((_, i) => vectors.map((row) => row[i]));

// 4. Express the standardized rows in that basis.
const scores = chain(standardizer, new AffineMap({ basis })).transform(rows);

const pca = await PCA.fit(rows, { nComponents: k, scale: true });
const expected = pca.transform(rows).flat();
const difference = Math.max(...scores.flat().map((score, i) => Math.abs(score - expected[i])));

console.log('Variances, step by step:', values);
console.log('Variances from PCA.fit: ', pca.explainedVariance);
console.log(`Largest difference between the scores: ${difference.toExponential(1)}`);
assert(difference < 1e-8, 'The two ways give different scores.');
