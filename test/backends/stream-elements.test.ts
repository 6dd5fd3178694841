// Which axis of a stream's elements counts samples. Where that is unclear, the refusal's advice settles it.
import * as tf from '@tensorflow/tfjs';
import { IncrementalPCA, PCA } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { expectFailure } from '../support/expectations.js';
import { column, columnsOf, expectFitOf, names, records, rows } from '../support/forms.js';
import { batchesOf, streamOf } from '../support/streams.js';

const array = (items: any[]): tf.data.Dataset<any> => tf.data.array(items);
const zip = (parts: any): tf.data.Dataset<any> => tf.data.zip(parts);
const numbers = (j: number) => array(column(j));
const FLOAT64 = { precision: 'float64' } as const;
const fit = (x: any, options = {}) => PCA.fit(x, { ...FLOAT64, ...options });
const expectNoneLeft = (before: number) =>
  expect.poll(() => tf.memory().numTensors, { interval: 5 }).toBe(before);

type Step = (dataset: tf.data.Dataset<any>) => tf.data.Dataset<any>;

/** Steps that leave the elements as they are. The long shuffle drains what is before it. */
const STEPS = Object.entries<Step>({
  nothing: (dataset) => dataset,
  map: (dataset) => dataset.map((element) => element),
  prefetch: (dataset) => dataset.prefetch(2),
  'repeat and shuffle': (dataset) => dataset.repeat(1).shuffle(20, 'seed'),
  concatenate: (dataset) => array([]).concatenate(dataset),
});

describe.each(STEPS)('behind %s', (_, step) => {
  test('a zip of features and labels is refused, batched or not', async () => {
    const before = tf.memory().numTensors;
    const [x, y] = [array(rows), array(rows)];
    for (const pairs of [zip([x, y]), zip({ x, y }), zip([x.batch(4), y.batch(4)])])
      await expectFailure(() => fit(step(pairs)), 'INVALID_INPUT', 'zip({ xs, ys })');
    await expectFailure(
      () => fit(step(zip([array(records), array(records)])), { columns: names }),
      'INVALID_INPUT',
      'zip',
    );
    await expect(fit(step(zip([x, y]).batch(4)))).rejects.toThrow(/zip|sampleShape/);
    await expectNoneLeft(before);
  });

  test('a zip of { xs, ys }, or of numbers, is fitted', async () => {
    const named = zip({ a: numbers(0), b: numbers(1), c: numbers(2) });
    const labelled = zip({ xs: array(rows), ys: array(rows) });
    for (const dataset of [labelled, named, zip([0, 1, 2].map(numbers))])
      for (const x of [dataset, dataset.batch(4)]) expectFitOf(await fit(step(x)));
  });

  test('records with the fields xs, ys and zs are the same with and without batch', async () => {
    const points = array(rows.map(([xs, ys, zs]) => ({ xs, ys, zs })));
    for (const x of [points, points.batch(4)]) {
      const pca = await fit(step(x));
      expectFitOf(pca);
      expect(pca.featureNames).toEqual(['xs', 'ys', 'zs']);
    }
  });
});

test('a map of a zip is refused only while it looks like the pair', async () => {
  const pairs = zip({ xs: array(rows), ys: array(rows) });
  await expectFailure(() => fit(pairs.map(({ xs, ys }) => [xs, ys])), 'INVALID_INPUT', 'zip');
  await expectFailure(() => fit(pairs.map(({ xs, ys }) => ({ x: xs, y: ys }))), 'INVALID_INPUT', 'zip');
  await expectFailure(
    () => fit(zip([array(rows), array(rows)]).batch(4), { sampleShape: [3] }),
    'INVALID_INPUT',
    'zip',
  );
  expectFitOf(await fit(pairs.map(({ xs }) => xs)));
  const twos = zip([array(batchesOf(rows, 2)), numbers(0)]).map(([batch]) => batch);
  await expectFailure(() => fit(twos), 'INVALID_INPUT', 'pass sampleShape');
  expectFitOf(await fit(twos, { sampleShape: [3] }));
  expectFitOf(await fit(zip({ a: numbers(0).batch(4), b: numbers(1).batch(4), c: numbers(2).batch(4) })));
});

test('lists in xs and ys are columns or samples, as the dataset or the options say', async () => {
  const plane = rows.map((row) => row.slice(0, 2));
  const points = array(plane.map(([xs, ys]) => ({ xs, ys }))).batch(4);
  expectFitOf(await fit(points), plane);
  const mapped = points.map((batch) => batch);
  await expectFailure(() => fit(mapped), 'INVALID_SHAPE', /sampleShape: \[4\].*columns: \["xs","ys"\]/);
  expectFitOf(await fit(mapped, { columns: ['xs', 'ys'] }), plane);

  const masked = array(rows.map((xs) => ({ xs, ys: xs, mask: [1, 1, 0] })));
  await expectFailure(() => fit(masked), 'INVALID_SHAPE', 'sampleShape: [3]');
  expectFitOf(await fit(masked, { sampleShape: [3] }));
  expectFitOf(await fit(masked.batch(4)));
  expectFitOf(await fit(array(rows.map((xs, id) => ({ xs, ys: xs, id })))));

  const scalars = array(rows).map(([x, y, z]) => ({ xs: tf.scalar(x), ys: tf.scalar(y), zs: tf.scalar(z) }));
  expectFitOf(await fit(scalars));
  const { a: xs, b: ys, c: zs } = columnsOf();
  expectFitOf(await (await new IncrementalPCA().partialFit({ xs, ys, zs })).toPCA());
});

test('a lone array in a record is a column only if columns says so', async () => {
  const embeddings = array(rows.map((embedding) => ({ embedding })));
  await expectFailure(() => fit(embeddings), 'INVALID_INPUT', 'x["embedding"]');
  await expectFailure(() => fit(embeddings.batch(4)), 'INVALID_SHAPE', 'x["embedding"]');
  expectFitOf(await fit(embeddings, { columns: ['embedding'] }), batchesOf(rows.flat(), 1));
});

describe('matrices that may be images', () => {
  const images = batchesOf(rows, 2);
  const squares = batchesOf(rows.slice(0, 6), 3);

  test.each<[string, any[], (image: number[][]) => any]>([
    ['one label', images, (image) => ({ xs: tf.tensor(image), ys: tf.scalar(1) })],
    ['a one-hot label', images, (xs) => ({ xs, ys: [0, 0, 1, 0] })],
    ['a label by another name', images, (xs) => ({ xs, label: 'cat' })],
    ['no label, and square', squares, (image) => tf.tensor(image)],
    ['themselves as labels, and square', squares, (xs) => ({ xs, ys: xs })],
  ])('with %s need sampleShape', async (_, items, element) => {
    const dataset = array(items).map(element);
    const shape = [items[0].length, 3];
    await expectFailure(() => fit(dataset), 'INVALID_SHAPE', `sampleShape: [${shape.join(', ')}]`);
    const asImages = await fit(dataset, { sampleShape: shape });
    expectFitOf(
      asImages,
      items.map((image) => image.flat()),
    );
    expectFitOf(await fit(dataset, { sampleShape: [3] }), items.flat());
    expect((await asImages.validate(dataset)).ok).toBe(true);
  });

  test('are refused by partialFit too', async () => {
    const element = { xs: rows, ys: 0 };
    await expectFailure(() => new IncrementalPCA().partialFit(element), 'INVALID_SHAPE', 'sampleShape');
    expect((await new IncrementalPCA({ sampleShape: [8, 3] }).partialFit(element)).nSamples).toBe(1);
  });

  test('are batches if each row has a label, or if one is not square', async () => {
    const labels = column(0);
    const kinds = [
      labels.map(String),
      [labels, labels],
      { id: 1, labels },
      records,
      BigInt64Array.from(labels, BigInt),
    ];
    for (const ys of kinds) expectFitOf(await fit(streamOf([{ xs: rows, ys }])));
    expectFitOf(await fit(streamOf([[], rows].map((xs) => ({ xs, ys: xs, ids: xs.map(String) })))));
    expectFitOf(await fit(array(rows).batch(3)));
    expectFitOf(
      await fit(
        zip({ xs: array(rows), ys: array(rows) })
          .take(6)
          .batch(3),
      ),
      rows.slice(0, 6),
    );
  });
});

test.each(['eig', 'svd'])("the options hold in every pass, with solver '%s'", async (solver) => {
  const labelled = array(records.map(({ a, b, c }) => ({ c, name: 'x', b, a })));
  for (const x of [labelled, labelled.batch(4)]) {
    await expectFailure(() => fit(x, { solver }), 'INVALID_INPUT', 'option columns');
    expectFitOf(await fit(x, { solver, columns: names }));
  }
  const pca = await fit(array(rows.map((row) => [row])).batch(4), {
    solver,
    sampleShape: [1, 3],
    featureNames: names,
  });
  expectFitOf(pca);
  expect(pca).toMatchObject({ sampleShape: [1, 3], featureNames: names });
});

describe('no tensor is left', () => {
  const ahead = () =>
    array(rows)
      .repeat(8)
      .map((row) => tf.tensor(row))
      .shuffle(3, 'seed')
      .prefetch(3);

  test.each<[string, () => tf.data.Dataset<any>]>([
    ['zip', () => zip({ xs: ahead(), ys: ahead() }).prefetch(2)],
    ['nested zips', () => zip({ xs: ahead(), ys: [[ahead()], ahead(), numbers(0)] })],
    ['concatenate', () => ahead().concatenate(ahead())],
    ['repeat', () => ahead().repeat().shuffle(2, 'seed')],
  ])('after an abort behind %s', async (_, make) => {
    const before = tf.memory().numTensors;
    const controller = new AbortController();
    let seen = 0;
    const dataset = make().map((element) => {
      if (++seen === 3) controller.abort();
      return element;
    });
    await expectFailure(() => fit(dataset, { signal: controller.signal }), 'ABORTED');
    await expectNoneLeft(before);
  });

  test('after take has cut a dataset short', async () => {
    const before = tf.memory().numTensors;
    expect((await fit(ahead().take(4))).nSamples).toBe(4);
    await expectNoneLeft(before);
  });
});
