import * as fc from 'fast-check';
import {
  AffineMap,
  Alignment,
  chain,
  fromBytes,
  fromJSON,
  IncrementalPCA,
  PCA,
  Standardizer,
  Whitener,
} from 'tfjs-pca';
import { RotatedPCA } from 'tfjs-pca/analysis';
import { describe, expect, test } from 'vitest';
import { times } from '../support/algebra.js';
import { iris } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { TRANSFORMS } from '../support/transforms.js';

const FIXTURES = Object.entries(
  import.meta.glob<any>('../fixtures/format-*/*.json', { eager: true, import: 'default' }),
);

const load = (saved) => (saved.type === 'IncrementalPCA' ? IncrementalPCA.fromJSON(saved) : fromJSON(saved));

/** `toEqual` tells −0 from 0, so this holds to the bit. */
function expectSameAfterSaving(model, rows: number[][]) {
  const forms = [JSON.stringify(model), model.toJSON(), structuredClone(model.toJSON())];
  for (const loaded of [...forms.map(fromJSON), fromBytes(model.toBytes())]) {
    const y = model.transform(rows);
    expect(loaded.constructor).toBe(model.constructor);
    expect(loaded.toJSON()).toStrictEqual(model.toJSON());
    expect({ ...loaded }).toEqual({ ...model });
    expect(loaded.transform(rows)).toEqual(y);
    expect(loaded.inverseTransform(y)).toEqual(model.inverseTransform(y));
  }
}

describe('saving and loading changes no bit', () => {
  test.each(TRANSFORMS)('of %s', async (_, make) => {
    expectSameAfterSaving(await make(iris.rows), iris.rows);
    expectSameAfterSaving(await make(iris.rows.map(([a, b, c, d]) => ({ a, b, c, d }))), iris.rows);
  });

  test('of any fit, however degenerate', () =>
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 5 }).chain((d) =>
          fc.array(fc.array(fc.constantFrom(0, -0, 1, -1, 0.1), { minLength: d, maxLength: d }), {
            minLength: 2,
            maxLength: 6,
          }),
        ),
        fc.constantFrom(1, 1e-100, 1e100),
        fc.record({ center: fc.boolean(), scale: fc.boolean(), ddof: fc.constantFrom(0, 1, 1.5) }),
        async (values, gain, { scale, ...options }) => {
          const rows = times(values, gain);
          const pca = await PCA.fit(rows, { scale, whiten: true, ...options });
          const others = [
            await Whitener.fit(rows, { scale, ...options }),
            await Standardizer.fit(rows, options),
          ];
          for (const model of [pca, pca.truncate(1), ...others]) expectSameAfterSaving(model, rows);
          expect(PCA.fromJSON(JSON.stringify(pca.truncate(1))).noiseVariance).toBe(
            pca.truncate(1).noiseVariance,
          );
        },
      ),
      { seed: 1, numRuns: 60 },
    ));
});

test('a model shares nothing with the object that it saved or was loaded from', async () => {
  const pca = await PCA.fit(iris.rows.map(([a, b]) => ({ a, b })));
  const saved = pca.toJSON() as any;
  const loaded = PCA.fromJSON(saved);
  const before = JSON.stringify(saved);
  saved.mean[0] = saved.components[0][0] = saved.info.iterations = 7;
  saved.featureNames.reverse();
  saved.nullComponents.push(0);
  expect([JSON.stringify(pca), JSON.stringify(loaded)]).toEqual([before, before]);
});

test('there is a fixture of every type', () => {
  expect(new Set(FIXTURES.map(([, { saved }]) => saved.type))).toEqual(
    new Set([
      'PCA',
      'Standardizer',
      'Whitener',
      'AffineMap',
      'Alignment',
      'Chain',
      'IncrementalPCA',
      'RotatedPCA',
    ]),
  );
});

describe.each(FIXTURES)('%s', (_, { saved, rows, transformed, restored, logLikelihood }) => {
  /** A model may lack these, and then says so when they are needed. */
  const OPTIONAL = ['featureNames', 'sampleShape', 'missing', 'nSamples', 'columnVariance', 'root'];

  test('loads, and gives the outputs of the release that saved it', async () => {
    const loaded = load(saved);
    const model = loaded instanceof IncrementalPCA ? await loaded.toPCA() : loaded;
    expectClose(model.transform(rows), transformed, 1e-11);
    expectClose(model.inverseTransform(transformed), restored, 1e-11);
    if (logLikelihood) expectClose((model as PCA).logLikelihood(rows), logLikelihood, 0, 1e-11);
    expect(loaded.toJSON()).toEqual(saved);
    expect(model.sampleShape).toEqual(saved.version === 2 ? [2, 2] : undefined);
  });

  test('names a field that is missing or of the wrong kind', async () => {
    const loadAs = saved.type === 'IncrementalPCA' ? IncrementalPCA.fromJSON : fromJSON;
    for (const name of Object.keys(saved)) {
      await expectFailure(
        () => loadAs({ ...saved, [name]: name === 'type' ? 'Other' : '1' }),
        'INVALID_MODEL',
        name,
      );
      if (!OPTIONAL.includes(name))
        await expectFailure(() => loadAs({ ...saved, [name]: undefined }), 'INVALID_MODEL', name);
    }
  });

  test('names an array that is cut short, or holds something else', async () => {
    for (const [name, list] of Object.entries<any>(saved)) {
      if (!Array.isArray(list) || list.length === 0) continue;
      const damaged = [list.with(0, null), [...list, list[0]], list.slice(0, -1)];
      if (Array.isArray(list[0])) damaged.push(list.with(-1, list.at(-1).slice(1)));
      for (const value of damaged)
        await expectFailure(() => load({ ...saved, [name]: value }), 'INVALID_MODEL', name);
    }
  });

  test('is refused with a wrong size, before that is allocated', async () => {
    for (const name of ['nFeatures', 'nComponents', 'nOutputs', 'nSteps', 'rank'].filter(
      (key) => key in saved,
    )) {
      for (const size of [saved[name] + 1, 2 ** 40, -1, 1.5]) {
        expect(() => load({ ...saved, [name]: size })).toThrow(expect.objectContaining({ name: 'PCAError' }));
      }
    }
  });

  test('is refused if it is of a newer version', () =>
    expectFailure(() => load({ ...saved, version: 5 }), 'INVALID_MODEL', /version is 5.*Upgrade/));
});

test('a model takes the lowest version that holds it', async () => {
  const records = iris.rows.map(([a, b, c, d]) => ({ a, b, c, d }));
  const [plain, shaped] = [
    await PCA.fit(records, { columns: ['d', 'c', 'b', 'a'] }),
    await PCA.fit(iris.rows, { sampleShape: [2, 2] }),
  ];
  const streams = [{}, { columns: ['a'] }, { featureNames: ['a'] }, { sampleShape: [1] }].map(
    (options) => new IncrementalPCA(options),
  );
  const models = [plain, shaped, chain(plain, plain), chain(plain, shaped), ...streams];
  expect(models.map((model) => model.toJSON().version)).toEqual([1, 2, 1, 2, 1, 2, 2, 2]);
});

test('text that is cut short is refused, as is anything that is not a model', async () => {
  const text = JSON.stringify(await PCA.fit(iris.rows));
  expect(JSON.stringify(fromJSON(`\uFEFF${text}\n`))).toBe(text);
  await expectFailure(() => fromJSON(text.slice(0, -9)), 'INVALID_MODEL', 'cut short');
  for (const value of [undefined, null, 3, [], {}, '', 'null'])
    await expectFailure(() => fromJSON(value), 'INVALID_MODEL');
});

test('components that are no longer orthonormal are refused', async () => {
  const saved = (await PCA.fit(iris.rows)).toJSON() as any;
  saved.components[2][1] += 0.01;
  await expectFailure(() => fromJSON(saved), 'INVALID_MODEL', 'components');
});

test('each class loads only its own type', async () => {
  const classes = { PCA, Standardizer, Whitener, AffineMap, Alignment, IncrementalPCA, RotatedPCA };
  for (const [, { saved }] of FIXTURES) {
    for (const [name, Class] of Object.entries(classes)) {
      if (name === saved.type) expect(Class.fromJSON(saved)).toBeInstanceOf(Class);
      else await expectFailure(() => Class.fromJSON(saved), 'INVALID_MODEL', saved.type);
    }
  }
});

test('a model too large for a string is refused, alone or as the sum of a chain', async () => {
  const wide = new AffineMap({ shift: new Float64Array(1e5) });
  await expectFailure(() => chain(...Array(110).fill(wide)).toJSON(), 'TOO_LARGE', 'toBytes');
  const components = [new Float64Array(11e6).fill(1, 0, 1)];
  await expectFailure(() => PCA.fromComponents({ components }).toJSON(), 'TOO_LARGE', 'truncate');
});
