// Topics of real texts: PCA of a sparse TF-IDF matrix, made from 800 dictionary definitions.
import assert from 'node:assert';
import { PCA } from 'tfjs-pca';
import { readCsv } from './support.js';

const lines = readCsv<string>('definitions');
const STOP_WORDS = /\b(and|any|are|for|from|having|into|its|that|the|used|usually|various|with)\b/g;
const texts = lines.map(
  ([text]) =>
    text
      .toLowerCase()
      .replace(STOP_WORDS, '')
      .match(/[a-z]{3,}/g) ?? [],
);
const uses = Map.groupBy(
  texts.flatMap((text) => [...new Set(text)]),
  (word) => word,
);
const words = [...uses.keys()].filter((word) => uses.get(word)!.length > 3);
const columnOf = new Map(words.map((word, j) => [word, j]));

// SciPy's CSR layout. Repeated entries add, so each use of a word can be an entry of its own.
const [data, indices, indptr]: number[][] = [[], [], [0]];
for (const text of texts) {
  for (const word of text.filter((word) => columnOf.has(word))) {
    indices.push(columnOf.get(word)!);
    data.push(Math.log(texts.length / uses.get(word)!.length) / Math.sqrt(text.length));
  }
  indptr.push(data.length);
}
const matrix = { data, indices, indptr, shape: [texts.length, words.length] };

const { model, scores } = await PCA.fitTransform(matrix, { nComponents: 6 });
console.log(
  `${data.length} entries in ${matrix.shape.join(' × ')} became scores of ${scores.shape.join(' × ')}.`,
);

// Each component's heaviest words, and what most of the 20 definitions that score highest on it are about.
const subjects = model.components.map((component, c) => {
  const heaviest = words.toSorted((a, b) => component[columnOf.get(b)!] - component[columnOf.get(a)!]);
  const highest = [...lines.keys()].sort((a, b) => scores.data[6 * b + c] - scores.data[6 * a + c]);
  const groups = Map.groupBy(highest.slice(0, 20), (i) => lines[i][1]);
  const [subject, { length }] = [...groups].sort((a, b) => b[1].length - a[1].length)[0];
  console.log(`PC${c + 1}: ${heaviest.slice(0, 5).join(', ')} (${length} of 20 on ${subject})`);
  return subject;
});

assert((await model.validate(matrix)).ok);
assert(new Set(subjects).size >= 3);
