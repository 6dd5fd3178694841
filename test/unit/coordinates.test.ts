import * as fc from 'fast-check';
import { AffineMap, chain, PCA, Standardizer } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { orthonormalRows, randomRows } from '../support/planted.js';
import { TRANSFORMS } from '../support/transforms.js';

const half = Math.SQRT1_2;
const records = iris.rows.map(([a, b, c, d]) => ({ a, b, c, d }));

describe.each(TRANSFORMS)('%s', (_, make) => {
  test('undoes its inverse', async () => {
    const model = await make(iris.rows);
    const y = randomRows(6, model.nOutputs);
    expectClose(model.transform(model.inverseTransform(y)), y, 1e-12);
  });

  test('maps a direction back as the difference of two points', async () => {
    const model = await make(iris.rows);
    const [p, q] = randomRows(2, model.nOutputs);
    const minus = (a: number[], b: number[]) => a.map((value, j) => value - b[j]);
    expectClose(
      model.inverseTransformDirection(minus(p, q)),
      minus(model.inverseTransform(p), model.inverseTransform(q)),
      1e-13,
    );
  });

  test('takes every kind of plain data, and gives back that kind', async () => {
    const model = await make(iris.rows);
    const wanted = model.transform(iris.rows);
    const flat = { data: Float64Array.from(iris.rows.flat()), shape: [150, 4] } as const;
    for (const x of [flat, records, iris.rows.map((row) => Float64Array.from(row))]) {
      expectClose((await make(x)).transform(iris.rows), wanted, 1e-12);
    }
    expect(model.transform(flat)).toEqual({
      data: Float64Array.from(wanted.flat()),
      shape: [150, model.nOutputs],
    });
    expect([...flat.data]).toEqual(iris.rows.flat());
    expect(model.transform({ ...flat, data: new Float32Array(flat.data) }).data).toBeInstanceOf(Float32Array);
    expectClose(model.transform(iris.rows[7]), wanted[7], 1e-13);
    expect(model.transform([])).toEqual([]);
  });

  test('refuses bad rows, and cannot be changed', async () => {
    const model = await make(iris.rows);
    await expectFailure(() => model.transform([[1, 2, 3]]), 'INVALID_SHAPE', /4.*3/);
    await expectFailure(() => model.inverseTransform([1, 2, 3, 4, 5]), 'INVALID_SHAPE', '5');
    await expectFailure(
      () => model.transform([iris.rows[0], [1, 2, NaN, 4]]),
      'NON_FINITE',
      'row 1, column 2',
    );
    expect(Object.isFrozen(model)).toBe(true);
  });
});

describe('AffineMap', () => {
  test('gives the coordinates of a point in a turned basis', () => {
    const basis = [
      [half, half],
      [-half, half],
    ];
    expectClose(new AffineMap({ basis }).transform([0.5, 1]), [1.06066017, 0.35355339], 1e-8);
    const firstAxis = new AffineMap({ basis: basis.slice(0, 1) });
    expectClose(firstAxis.inverseTransform(firstAxis.transform([0.5, 1])), [0.75, 0.75], 1e-15);
  });

  test('shifts, then scales, then turns', () => {
    const map = new AffineMap({
      shift: [1, 2],
      scale: [2, -4],
      basis: [
        [0, 1],
        [1, 0],
      ],
    });
    expect(map.transform([5, 14])).toEqual([-3, 2]);
    expect(new AffineMap({ scale: [2, 4] }).transform([1, 1])).toEqual([0.5, 0.25]);
  });

  test('undoes its inverse for any shift, scale and basis', () =>
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 9 }),
        fc.integer({ min: 1, max: 9 }),
        fc.nat(1e6),
        (d, most, seed) => {
          const k = Math.min(d, most);
          const [shift, powers] = randomRows(2, d, seed);
          const scale = powers.map((power) => Math.sign(power) * 3 ** power);
          const map = new AffineMap({ shift, scale, basis: orthonormalRows(k, d, seed) });
          const y = randomRows(3, k, seed + 1);
          expectClose(map.transform(map.inverseTransform(y)), y, 1e-12);
        },
      ),
      { seed: 1 },
    ));

  test('keeps its own copy of what it was given', () => {
    const options = { shift: Float64Array.of(1, 2), basis: [[1, 0]], featureNames: ['x', 'y'] };
    const map = new AffineMap(options);
    options.shift[0] = options.basis[0][0] = 9;
    options.featureNames.reverse();
    expect(map.transform({ y: 0, x: 3 })).toEqual([2]);
    expect([map.shift, map.scale, map.basis]).toEqual([[1, 2], [1, 1], [[1, 0]]]);
  });

  test.each([
    [undefined, 'Options'],
    [{}, 'number of features'],
    [{ scale: 2 }, 'number of features'],
    [{ shift: [] }, 'shift'],
    [{ shift: [0, NaN] }, 'shift[1]'],
    [{ shift: [0, 0], scale: [1, 0] }, 'scale[1]'],
    [{ shift: [0, 0], scale: [1] }, 'scale'],
    [{ shift: [0, 0, 0], basis: [[1, 0]] }, 'shift'],
    [{ basis: [1, 0] }, 'basis[0]'],
    [{ basis: [[1, 0], [0]] }, 'basis[1]'],
    [{ basis: [[1, 1]] }, 'length 1'],
    [
      {
        basis: [
          [1, 0],
          [half, half],
        ],
      },
      'orthogonal',
    ],
    [
      {
        basis: [
          [1, 0],
          [0, 1],
          [1, 0],
        ],
      },
      'orthogonal',
    ],
    [{ shift: [0, 0], featureNames: ['a', 'a'] }, 'featureNames'],
    [{ offset: [1] }, 'offset'],
  ])('refuses %j', (options, message) =>
    expectFailure(() => new AffineMap(options as any), 'INVALID_OPTION', message),
  );
});

describe('chain', () => {
  test.each([
    ['iris', iris],
    ['wine', wine],
  ])("of a Standardizer and a PCA gives R's scaled prcomp of %s", async (_, { rows, expected }) => {
    const standardizer = await Standardizer.fit(rows);
    const pca = await PCA.fit(standardizer.transform(rows));
    const scaled = await PCA.fit(rows, { scale: true });
    for (const model of [pca, scaled])
      expectClose(model.explainedVariance.map(Math.sqrt), expected.prcompScaledSdev, 1e-12);
    const both = chain(standardizer, pca);
    expectClose(both.transform(rows), scaled.transform(rows), 1e-10);
    expectClose(both.inverseTransform(both.transform(rows)), rows, 1e-10);
  });

  test('reads records by the names of its first step, and flattens chains', async () => {
    const [first, second] = [await Standardizer.fit(records), new AffineMap({ basis: [[0, 0, 0, 1]] })];
    const nested = chain(chain(first), chain(second));
    expect(nested.steps).toEqual([first, second]);
    expect(nested.transform({ d: 2, c: 0, b: 0, a: 0 })).toEqual([first.transform([0, 0, 0, 2])[3]]);
    await expectFailure(() => nested.transform([{ a: 1, b: 1, d: 1 }]), 'INVALID_SHAPE', '"c"');
  });

  test('refuses steps that do not fit', async () => {
    const pending = PCA.fit(iris.rows, { nComponents: 2 });
    const pca = await pending;
    await expectFailure(() => chain(), 'INVALID_INPUT');
    await expectFailure(() => chain(pca, pca), 'INVALID_SHAPE', /takes 4.*gives 2/);
    await expectFailure(() => chain(pending as any), 'INVALID_INPUT', 'Await');
    await expectFailure(() => chain(pca, null as any), 'INVALID_INPUT', 'Step 1');
  });
});
