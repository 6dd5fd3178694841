import { readdirSync, readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { AffineMap, Alignment, fromBytes, IncrementalPCA, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { RotatedPCA } from 'tfjs-pca/analysis';
import { load } from 'tfjs-pca/runtime';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { covarianceOf } from '../support/algebra.js';
import { iris } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { randomRows } from '../support/planted.js';
import { partsOf, rewritten } from '../support/safetensors.js';
import { TRANSFORMS } from '../support/transforms.js';

const FOLDER = new URL('../fixtures/', import.meta.url);
const FIXTURES = readdirSync(FOLDER, { recursive: true, encoding: 'utf8' })
  .filter((name) => name.startsWith('format-') && name.endsWith('.safetensors'))
  .map((name) => ({
    name,
    bytes: readFileSync(new URL(name, FOLDER)),
    ...JSON.parse(readFileSync(new URL(name.replace(/\..*/, '.json'), FOLDER), 'utf8')),
  }));

const CLASSES = { PCA, Standardizer, Whitener, AffineMap, Alignment, IncrementalPCA, RotatedPCA };
const loaderOf = ({ type }) => CLASSES[type]?.fromBytes ?? fromBytes;
const dtypesOf = (bytes) =>
  Object.fromEntries(
    Object.entries<any>(partsOf(bytes).header).flatMap(([name, { dtype }]) => (dtype ? [[name, dtype]] : [])),
  );

test('there are bytes of every type, and of every version', () => {
  expect(new Set(FIXTURES.map(({ saved }) => saved.type))).toEqual(
    new Set([...Object.keys(CLASSES), 'Chain']),
  );
  expect(new Set(FIXTURES.map(({ saved }) => saved.version))).toEqual(new Set([1, 2, 3, 4]));
});

describe.each(FIXTURES)('$name', ({ name, bytes, saved, rows, transformed }) => {
  const read = loaderOf(saved);

  test('loads, and gives the outputs of the release that saved it', async () => {
    const loaded = read(bytes);
    const model = loaded instanceof IncrementalPCA ? await loaded.toPCA() : loaded;
    expectClose(model.transform(rows), transformed, name.includes('float32') ? 1e-6 : 1e-11);
    expect(loaded.toJSON()).toMatchObject({ type: saved.type, version: saved.version });
  });

  test('is refused if it is cut anywhere, or goes on', () => {
    const refusal = expect.objectContaining({ code: 'INVALID_MODEL' });
    for (let length = 0; length < bytes.length; length += length < 16 ? 1 : 7)
      expect(() => read(bytes.subarray(0, length))).toThrow(refusal);
    expect(() => read(Buffer.concat([bytes, Buffer.alloc(8)]))).toThrow(refusal);
  });
});

describe('fuzzed bytes', () => {
  const fixture = fc.constantFrom(...FIXTURES);

  /** What a loader makes of the bytes, or nothing if it refuses them as it should. */
  function attempt(read, bytes: Uint8Array) {
    try {
      return read(bytes);
    } catch (error) {
      expect(error).toMatchObject({
        name: 'PCAError',
        code: expect.stringMatching(/INVALID_MODEL|TOO_LARGE/),
      });
      return undefined;
    }
  }

  test('are refused, unless the model is still the very same', async () => {
    const change = fc.tuple(
      fc.nat(),
      fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('0123456789-e,"'))),
    );
    let refused = 0;
    await fc.assert(
      fc.property(
        fixture,
        fc.array(change, { minLength: 1, maxLength: 3 }),
        ({ bytes, saved, rows }, changes) => {
          const damaged = Buffer.from(bytes);
          for (const [at, byte] of changes) damaged[at % damaged.length] = byte;
          const loaded = attempt(loaderOf(saved), damaged);
          if (loaded) expect(loaded.toJSON()).toEqual(loaderOf(saved)(bytes).toJSON());
          else refused++;
          const applied = attempt(load, damaged);
          if (applied) expect(applied.transform(rows)).toEqual(load(bytes).transform(rows));
        },
      ),
      { seed: 1, numRuns: 4000 },
    );
    expect(refused).toBeGreaterThan(3500);
  });

  test('with any header and a matching checksum give a clear error or a model, and allocate no more than they hold', async () => {
    let largest = 0;
    const counted = new Proxy(Float64Array, {
      construct(target, [size, ...rest]) {
        if (typeof size === 'number') largest = Math.max(largest, size);
        return new target(size, ...rest);
      },
    });
    vi.stubGlobal('Float64Array', counted);
    onTestFinished(() => void vi.unstubAllGlobals());
    const size = fc.constantFrom(0, 1, 2, 3, 4, 5, 8, -1, 0.5, 1e9, 2 ** 53);
    const value = fc.oneof(
      size,
      fc.array(size, { maxLength: 3 }),
      fc.constantFrom<unknown>(
        null,
        undefined,
        true,
        '',
        'F32',
        'F16',
        'constructor',
        {},
        { tensor: 'mean' },
        { tensor: 'x' },
      ),
    );
    await fc.assert(
      fc.property(fixture, fc.nat(), value, ({ bytes, saved }, at, replacement) => {
        const damaged = rewritten(bytes, (header, fields) => {
          const places = [header, ...Object.values(header), fields, ...(fields.steps ?? [])].flatMap(
            (object) => Object.keys(object).map((key) => [object, key]),
          );
          const [object, key] = places[at % places.length];
          object[key] = replacement;
        });
        attempt(loaderOf(saved), damaged);
        attempt(load, damaged);
      }),
      { seed: 2, numRuns: 4000 },
    );
    expect(largest).toBeGreaterThan(0);
    expect(largest).toBeLessThan(100);
  });
});

test('numbers that are not finite are refused even with a matching checksum', async () => {
  const bytes = (await PCA.fit(iris.rows)).toBytes();
  const { start, header } = partsOf(bytes);
  expect(fromBytes(rewritten(bytes, () => {})).nOutputs).toBe(4);
  for (const name of ['mean', 'components']) {
    for (const value of [NaN, -Infinity]) {
      const damaged = Buffer.from(bytes);
      damaged.writeDoubleLE(value, start + header[name].data_offsets[1] - 8);
      for (const read of [fromBytes, load])
        await expectFailure(() => read(rewritten(damaged, () => {})), 'INVALID_MODEL', name);
    }
  }
});

test('bytes may be any view, at any offset, and the model keeps none of them', async () => {
  const pca = await PCA.fit(iris.rows, { featureNames: ['Länge', '幅', '🌸', '"\\\n'] });
  const bytes = pca.toBytes();
  const shifted = Buffer.concat([Buffer.alloc(3), bytes, Buffer.alloc(2)]).subarray(3, -2);
  const inUtf8 = rewritten(bytes, () => {});
  const loaded = [bytes, bytes.buffer, new DataView(bytes.buffer), shifted, inUtf8].map(PCA.fromBytes);
  for (const source of [bytes, shifted, inUtf8]) source.fill(0);
  for (const model of loaded) expect(model.toJSON()).toStrictEqual(pca.toJSON());
});

test('other files are named by how they begin, and other types by their own name', async () => {
  const pca = await PCA.fit(iris.rows);
  await expectFailure(
    () => fromBytes(Buffer.from('<!DOCTYPE html><title>404')),
    'INVALID_MODEL',
    '<!DOCTYPE',
  );
  await expectFailure(() => fromBytes(Buffer.from(JSON.stringify(pca))), 'INVALID_MODEL', 'format');
  await expectFailure(
    () => fromBytes(rewritten(pca.toBytes(), (header) => delete header.__metadata__)),
    'INVALID_MODEL',
    'metadata',
  );
  await expectFailure(
    () => fromBytes(rewritten(pca.toBytes(), (_, fields) => (fields.version = 5))),
    'INVALID_MODEL',
    'Upgrade',
  );
  await expectFailure(() => fromBytes(Promise.resolve() as any), 'INVALID_MODEL', 'Promise');
  await expectFailure(() => Whitener.fromBytes(pca.toBytes()), 'INVALID_MODEL', '"PCA"');
  await expectFailure(() => pca.toBytes({ dtype: 'float16' as any }), 'INVALID_OPTION', 'dtype');
});

describe('as float32', () => {
  test.each(TRANSFORMS)('%s gives the same results to six digits', async (_, make) => {
    const model = await make(iris.rows);
    const loaded = fromBytes(model.toBytes({ dtype: 'float32' }));
    expectClose(loaded.transform(iris.rows), model.transform(iris.rows), 5e-6);
  });

  test('only matrices are narrowed, so a large mean costs no digits', async () => {
    const rows = iris.rows.map((row) => row.map((value) => value + 1.7e9));
    const pca = await PCA.fit(rows, { scale: true, whiten: true });
    const bytes = pca.toBytes({ dtype: 'float32' });
    expect(dtypesOf(bytes)).toEqual({
      components: 'F32',
      mean: 'F64',
      scale: 'F64',
      explainedVariance: 'F64',
      columnVariance: 'F64',
    });
    expectClose(fromBytes(bytes).transform(rows), pca.transform(rows), 5e-6);
  });

  test('a model of 1,536 features and 256 components takes under 1.65 MB', () => {
    const components = {
      data: new Float32Array(256 * 1536).map((_, at) => +(at % 1537 === 0)),
      shape: [256, 1536],
    };
    const pca = PCA.fromComponents({
      components,
      explainedVariance: Array(256).fill(1),
      scale: Array(1536).fill(2),
    });
    expect(pca.toBytes({ dtype: 'float32' }).length).toBeLessThan(1.65e6);
  });

  test.each([1e-2, 1e-4, 1e-6, 1e-9])('whitening stays white beside a spread of %d', async (spread) => {
    const rows = randomRows(200, 2).map(([a, b]) => [a, 0.7 * a + spread * b]);
    for (const model of [await PCA.fit(rows, { whiten: true }), await Whitener.fit(rows)]) {
      const bytes = model.toBytes({ dtype: 'float32' });
      expectClose(covarianceOf(fromBytes(bytes).transform(rows)), [1, 0, 0, 1], 1e-3);
      if (spread === 1e-2) expect(dtypesOf(bytes).components).toBe('F32');
    }
  });

  test('a summary stays exact', async () => {
    const stream = await new IncrementalPCA({ precision: 'float64' }).partialFit(iris.rows);
    expect(IncrementalPCA.fromBytes(stream.toBytes({ dtype: 'float32' })).toJSON()).toStrictEqual(
      stream.toJSON(),
    );
    expect(IncrementalPCA.fromBytes(new IncrementalPCA({ ddof: 0 }).toBytes()).toJSON().options).toEqual({
      ddof: 0,
    });
  });
});
