// V8 keeps an array of numbers unboxed until hot code indexes it at a place that has also met an array of objects. It then
// boxes every number of the user's rows, which triples their memory and slows all that follows.
import { setFlagsFromString } from 'node:v8';
import { expect, test } from 'vitest';
import { IncrementalPCA, PCA, Standardizer } from 'tfjs-pca';
import { load } from 'tfjs-pca/runtime';
import { seededRandom } from '../../src/dense/random.js';

setFlagsFromString('--allow-natives-syntax');
// Code is then optimized after a count of calls, however busy the machine.
setFlagsFromString('--no-concurrent-recompilation');
const isUnboxed = new Function('row', 'return %HasDoubleElements(row)');

const random = seededRandom(1);
function makeRows(count, width) {
  return Array.from({ length: count }, () => {
    const row = [];
    for (let j = 0; j < width; j++) row.push(random());
    return row;
  });
}

async function* streamOf(elements) {
  yield* elements;
}

const calls = {
  'a fit': (rows) => Standardizer.fit(rows),
  transform: (rows, model) => [model.transform(rows), model.transform(rows[0]), model.transform([rows[1]])],
  'a statistic': (rows, model) => [model.hotellingT2(rows), model.hotellingT2(rows[0])],
  'the runtime': (rows, _, small) => [small.transform(rows), small.transform(rows[0])],
  partialFit: async (rows) => (await new IncrementalPCA().partialFit(rows)).partialFit(rows[0]),
  'a stream': (rows) => Standardizer.fit(streamOf([rows, rows[0], { xs: rows[1] }, { xs: rows, ys: rows }])),
  'nested samples': (rows) => Standardizer.fit([rows, rows], { sampleShape: [rows.length, rows[0].length] }),
};

test.each(Object.keys(calls))("%s leaves the user's rows unboxed", async (name) => {
  for (const width of [12, 1]) {
    const model = await PCA.fit(makeRows(10, width), { nComponents: 1 });
    const small = load(model.toJSON());
    const rows = makeRows(10, width);
    expect(rows.every((row) => isUnboxed(row))).toBe(true);
    for (let i = 0; i < 3000; i++) await calls[name](rows, model, small);
    expect(rows.filter((row) => !isUnboxed(row))).toEqual([]);
  }
});
