import { readFileSync, writeFileSync } from 'node:fs';
import { fromBytes, IncrementalPCA, PCA, type Transform, Whitener } from 'tfjs-pca';
import { beforeAll, describe, expect, test } from 'vitest';
import { iris } from '../support/datasets.js';
import { expectClose } from '../support/expectations.js';
import { randomRows, tabulate } from '../support/planted.js';
import { TRANSFORMS } from '../support/transforms.js';
import { fileOf, readInPython, saveByRecipe } from './recipes.js';

const wide = randomRows(5, 12);
const constant = tabulate(5, () => [1, 2, 3]);
const featureNames = ['länge', '幅', '🌸', 'a "quoted" \\ name'];

const MODELS = Object.entries<Transform | IncrementalPCA>({
  ...Object.fromEntries(
    await Promise.all(TRANSFORMS.map(async ([name, make]) => [name, await make(iris.rows)])),
  ),
  'a PCA with a null component': await PCA.fit(wide, { scale: true }),
  'a whitening PCA with a null component': await PCA.fit(wide, { scale: true, whiten: true }),
  'a whitening PCA of constant data': await PCA.fit(constant, { whiten: true }),
  'a PCA that does not centre': await PCA.fit(iris.rows, { center: false }),
  'a PCA with names outside ASCII': await PCA.fit(iris.rows, { featureNames }),
  'a Whitener of rank 0': await Whitener.fit(constant, { epsilon: 0.1 }),
  'an empty IncrementalPCA': new IncrementalPCA(),
  IncrementalPCA: await new IncrementalPCA({ featureNames }).partialFit(iris.rows),
  'an IncrementalPCA with a root': await new IncrementalPCA({ solver: 'svd' }).partialFit(iris.rows),
});

const cases = (['float64', 'float32'] as const).flatMap((dtype) =>
  MODELS.map(([name, model]) => ({
    name: `${name} in ${dtype}`,
    model,
    dtype,
    queries: model instanceof PCA ? randomRows(3, model.nFeatures, 7) : undefined,
  })),
);

let answers;
beforeAll(async () => {
  for (const [index, { model, dtype }] of cases.entries()) {
    if (dtype === 'float64') await saveByRecipe(index, model);
    else writeFileSync(fileOf(index, 'pca.safetensors'), model.toBytes({ dtype }));
  }
  answers = readInPython(cases.map(({ queries }) => ({ queries })));
});

describe.each(cases.map((item, index) => [item.name, item, index] as const))(
  '%s',
  (_, { model, dtype, queries }, index) => {
    const reload = (name: string) =>
      (model instanceof IncrementalPCA ? IncrementalPCA : { fromBytes }).fromBytes(
        readFileSync(fileOf(index, name)),
      );

    test('holds exactly the arrays and fields of toJSON', () => {
      const { fields, arrays } = answers[index];
      const expected = JSON.parse(JSON.stringify(model));
      if (expected.scatter) expected.scatter = expected.scatter.flat();
      const used: string[] = [];
      // Walks both, putting each tensor where the fields name it.
      const compare = (found, wanted, path: string) => {
        if (found.tensor) {
          const { values, dtype: stored } = arrays[found.tensor];
          used.push(path);
          expect(['float64', dtype]).toContain(stored);
          const rounded = stored === 'float32' ? wanted.map((row) => row.map(Math.fround)) : wanted;
          // Through JSON, as `wanted` went, since that drops the sign of a zero.
          expect(JSON.stringify(values), path).toBe(JSON.stringify(rounded));
        } else if (typeof found === 'object') {
          expect(Object.keys(found), path).toEqual(Object.keys(wanted));
          for (const key in found) compare(found[key], wanted[key], path ? `${path}.${key}` : key);
        } else expect(found, path).toBe(wanted);
      };
      compare(fields, expected, '');
      expect(Object.keys(arrays).sort()).toEqual(used.sort());
    });

    test('loads after Python has saved it again', () => {
      expect(reload('again.safetensors').toJSON()).toEqual(reload('pca.safetensors').toJSON());
    });

    if (queries) {
      test("gives transform's scores in NumPy", () => {
        const { scores } = answers[index];
        expectClose(scores, (reload('pca.safetensors') as PCA).transform(queries), 1e-12, 1e-12);
        if (dtype === 'float32') expectClose(scores, (model as PCA).transform(queries), 1e-5, 1e-5);
      });
    }
  },
);

test('the cases include float32 tensors, null components, rank 0 and a root', () => {
  const has = (holds: (answer) => unknown) => expect(answers.some(holds), String(holds)).toBe(true);
  has(({ fields, arrays }) => fields.whiten && arrays.components.dtype === 'float32');
  has(({ fields }) => fields.whiten && fields.nullComponents.length > 0);
  has(({ fields }) => fields.rank === 0);
  has(({ arrays }) => arrays.root);
});
