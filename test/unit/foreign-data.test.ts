// Other packages' containers are read rightly, or refused with a line that converts them. Those lines are run here.
import * as arrow from 'apache-arrow';
import * as aq from 'arquero';
import * as fc from 'fast-check';
import * as ml from 'ml-matrix';
import ndarray from 'ndarray';
import * as npy from 'npyjs';
import { Tensor } from 'onnxruntime-common';
import { AffineMap, PCA } from 'tfjs-pca';
import { load } from 'tfjs-pca/runtime';
import { describe, expect, test } from 'vitest';
import { transposed } from '../support/algebra.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { column, columnsOf, expectFitOf, flat, names, records, rows } from '../support/forms.js';
import { tabulate } from '../support/planted.js';

const byColumns = transposed(rows).flat();
const big = (values: number[]) => BigInt64Array.from(values, BigInt);
const view = ndarray(Float64Array.from(byColumns), [3, 8]).transpose(1, 0);
const matrix = new ml.Matrix(rows);
const table = arrow.tableFromArrays({
  a: Int32Array.from(column(0)),
  b: Float64Array.from(column(1)),
  c: Float32Array.from(column(2)),
});
const lists = arrow.vectorFromArray(
  rows,
  new arrow.FixedSizeList(3, new arrow.Field('x', new arrow.Float32())),
);
const halves = new Uint16Array(
  arrow.vectorFromArray(flat, new arrow.Float16()).data[0].values.subarray(0, 24),
);

/** A file as NumPy writes it, with the header that npyjs does not write itself. */
function npyFile(data: ArrayBufferView, descr: string, fortranOrder: 'True' | 'False') {
  const header = `{'descr': '${descr}', 'fortran_order': ${fortranOrder}, 'shape': (8, 3), }`.padEnd(117);
  const start = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, 'latin1');
  return Uint8Array.from([...start, ...new Uint8Array(data.buffer)]).buffer;
}

class Row {
  constructor(fields: object) {
    Object.assign(this, fields);
  }
}

/** As the Tensor of transformers.js, whose `stride` is a method. */
class Features {
  constructor(
    readonly data: unknown,
    readonly dims: number[],
  ) {}

  stride() {
    return this.dims.map((_, axis) => this.dims.slice(axis + 1).reduce((a, b) => a * b, 1));
  }
}

const READ: Record<string, unknown> = {
  'a transposed ndarray': view,
  'an ndarray of a plain array': ndarray(flat, [8, 3]),
  'an ndarray of a Buffer': ndarray(Buffer.from(flat), [8, 3]),
  'strides and an offset': { data: [NaN, ...byColumns], shape: [8, 3], strides: [1, 8], offset: 1 },
  "order: 'F'": { data: byColumns, shape: [8, 3], order: 'F' },
  'a .npy file in Fortran order': npy.parse(npyFile(Float64Array.from(byColumns), '<f8', 'True')),
  'a .npy file of float16': npy.parse(npyFile(halves, '<f2', 'False')),
  'its bits': npy.parse(npyFile(halves, '<f2', 'False'), { convertFloat16: false }),
  'an ml-matrix': matrix,
  'its transposed view': new ml.MatrixTransposeView(matrix.transpose()),
  'its flipped view': new ml.MatrixFlipRowView(matrix.clone().flipColumns()),
  'its part': new ml.MatrixSubView(new ml.Matrix(rows.map((row) => [99, ...row])), 0, 7, 1, 3),
  'its wrapper of a flat array': ml.wrap(flat, { rows: 8 }),
  'its wrapper of rows': ml.wrap(rows),
  'an onnxruntime tensor of float32': new Tensor('float32', flat, [8, 3]),
  'one of float64': new Tensor('float64', flat, [8, 3]),
  'one of float16': new Tensor('float16', halves, [8, 3]),
  'a tensor of transformers.js': new Features(Float32Array.from(flat), [8, 3]),
  "Arrow's rows": table.toArray(),
  'a record of columns': { ...columnsOf(), b: Uint8Array.from(column(1)) },
  'instances of a class': records.map((record) => new Row(record)),
  'records with fields named data and shape': rows.map(([data, shape, offset]) => ({ data, shape, offset })),
};

test.each(Object.entries(READ))('%s is fitted and transformed', async (_, x: any) => {
  const { model, scores } = await PCA.fitTransform(x);
  expectFitOf(model);
  expectClose((scores as any).data ?? scores, model.transform(rows), 1e-6);
});

test('any view of an ndarray is read as its own get reads it', async () => {
  const axis = fc.record({
    size: fc.integer({ min: 3, max: 5 }),
    low: fc.nat(1),
    step: fc.constantFrom(1, 1, -1, 2, -2),
  });
  const order = fc.shuffledSubarray([0, 1, 2], { minLength: 3 });
  const storage = fc.constantFrom<any>(Float64Array, Float32Array, Int16Array, Array);
  const property = fc.property(
    fc.tuple(axis, axis, axis),
    order,
    storage,
    fc.nat(2),
    (axes, turn, Storage, picks) => {
      const shape = axes.map(({ size }) => size);
      const whole = ndarray(Storage.from(tabulate(shape[0] * shape[1] * shape[2], (i) => i)), shape);
      let x = whole
        .lo(...axes.map(({ low }) => low))
        .hi(2, null!, null!)
        .step(...axes.map(({ step }) => step))
        .transpose(...turn);
      for (let i = 0; i < picks; i++) x = x.pick(0);
      const entries = (at: number[]): number[] =>
        at.length === x.dimension
          ? [x.get(...at)]
          : tabulate(x.shape[at.length], (i) => entries([...at, i])).flat();
      // With either split of the axes into samples and features.
      for (const sampleShape of [x.shape.slice(-1), x.shape.slice(-2)]) {
        const shift = new Float64Array(sampleShape.reduce((a, b) => a * b));
        const result = new AffineMap({ shift, sampleShape }).transform(x);
        expect([...result.data]).toEqual(entries([]));
        expect(result.shape).toEqual([...x.shape.slice(0, -sampleShape.length), shift.length]);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('the transposed view of a 3 × 5 array has the variances of its 5 rows', async () => {
  const x = ndarray([1, 2, 3, 5, 8, 2, 4, 7, 9, 15, 9, 1, 4, 2, 6], [3, 5]).transpose(1, 0);
  expectClose((await PCA.fit(x)).explainedVariance, [32.99, 10.22, 0.091], 0, 1e-2);
});

test('the runtime reads a tensor of transformers.js, and refuses a view', async () => {
  const pca = await PCA.fit(rows);
  const { transform } = load(pca.toJSON());
  expectClose(transform(new Features(flat, [8, 3]) as any).data, pca.transform(rows), 1e-12);
  await expectFailure(() => transform(view), 'INVALID_INPUT', 'View2d');
});

test('every finite float16 is decoded as npyjs decodes it', () => {
  const bits = Uint16Array.from(tabulate(2 ** 16, (i) => i).filter((i) => (i & 0x7c00) !== 0x7c00));
  const { data } = new AffineMap({ shift: [0] }).transform(new Tensor('float16', bits, [bits.length, 1]));
  expectClose(data, Array.from(bits, npy.float16ToFloat32), 0);
});

describe('a refusal names the type, and its line leads to the right fit', () => {
  const rowViews = rows.map((_, i) => view.pick(i, null));
  const download = (values: number[], dims: number[]) =>
    Tensor.fromGpuBuffer({} as any, {
      dataType: 'float32',
      dims,
      download: async () => Float32Array.from(values),
    });
  const getters = { get: (i: number) => flat[i], set() {}, length: 24 };

  test.each<[string, string, () => unknown]>([
    ['a promise', 'Promise', () => Promise.resolve(rows)],
    ['promises of rows', 'Promise', () => rows.map(async (row) => row)],
    ['an int64 tensor', 'Tensor', () => new Tensor('int64', flat, [8, 3])],
    ['a tensor on a GPU', 'Tensor', () => download(flat, [8, 3])],
    ['rows on a GPU', 'Tensor', () => rows.map((row) => download(row, [3]))],
    ['a tensor for each row', 'Tensor', () => rows.map((row) => new Tensor('float32', row, [1, 3]))],
    ['an int64 tensor for each row', 'Tensor', () => rows.map((row) => new Tensor('int64', row, [3]))],
    ['int64 of transformers.js', 'Features', () => new Features(big(flat), [8, 3])],
    ['its tensors as rows', 'Features', () => rows.map((row) => new Features(Float32Array.from(row), [3]))],
    ["a model's outputs", 'Tensor', () => ({ hidden: new Tensor('float32', flat, [8, 3]) })],
    ['int64 in Fortran order', 'Object', () => npy.parse(npyFile(big(byColumns), '<i8', 'True'))],
    ['a view of BigInts', 'View2d', () => ndarray(big(byColumns), [3, 8]).transpose(1, 0)],
    ['an ndarray of getters', 'View2d', () => ndarray(getters, [8, 3])],
    ['views as rows', 'View1d', () => rowViews],
    [
      'views as columns',
      'View1d',
      () => Object.fromEntries(names.map((name, j) => [name, view.pick(null, j)])),
    ],
    ['an Arrow table', 'Table', () => table],
    ['an Arrow batch', 'RecordBatch', () => table.batches[0]],
    ['an Arrow table of int64', 'Table', () => arrow.tableFromArrays({ ...columnsOf(), a: big(column(0)) })],
    ['an Arrow table of embeddings', 'Table', () => new arrow.Table({ embedding: lists })],
    ['an Arrow vector of lists', 'Vector', () => lists],
    ['an Arrow vector of structs', 'Vector', () => arrow.vectorFromArray(records)],
    ['Arrow vectors as rows', 'Vector', () => [...lists]],
    [
      'Arrow vectors as columns',
      'Vector',
      () => Object.fromEntries(names.map((name) => [name, table.getChild(name as 'a')])),
    ],
    [
      'an Arquero table',
      'ColumnTable',
      () => aq.from([...records, { a: -1, b: 0, c: 0 }]).filter('d.a >= 0'),
    ],
    ['BigInt arrays as rows', 'BigInt64Array', () => rows.map(big)],
    ['a BigInt array as a column', 'BigInt64Array', () => ({ ...columnsOf(), b: big(column(1)) })],
    ['a column of BigInts', '1n', () => ({ ...columnsOf(), a: column(0).map(BigInt) })],
    ['a Set', 'Set', () => new Set(rows)],
    ['a Map of columns', 'Map', () => new Map(Object.entries(columnsOf()))],
    ['a Map for each row', 'Map', () => records.map((record) => new Map(Object.entries(record)))],
    ['array-likes as rows', 'Object', () => rows.map((row) => ({ ...row, length: 3 }))],
    ['buffers as rows', 'ArrayBuffer', () => rows.map((row) => Float32Array.from(row).buffer)],
    ['records that hold a sample', 'array', () => rows.map((embedding) => ({ embedding, id: 1 }))],
    ['an object that holds the rows', 'array', () => ({ values: rows, count: 8 })],
  ])('%s', async (_, type, make) => {
    // Boxed, so that a promise is not awaited before its line says so.
    let box = [make()];
    await expectFailure(() => PCA.fit(box[0] as any), 'INVALID_INPUT', type);
    let outcome;
    // A container within a container takes a line for each.
    for (let lines = 0; lines <= 3; lines++) {
      outcome = await PCA.fit(box[0] as any).catch((error) => error);
      if (outcome instanceof PCA) break;
      const [, line] = outcome.message.match(
        /(?:Convert (?:it|them) with|samples, pass) (.*?)\.(?: [A-Z]|$)/,
      );
      box = await new Function('x', 'rows', `return (async () => [${line}])()`)(box[0], box[0]);
    }
    expectFitOf(outcome);
  });
});

test('what no line converts is refused, with the reason', async () => {
  const disposed = new Tensor('float32', flat, [8, 3]);
  disposed.dispose();
  const data = Float64Array.from(flat);
  const cases: [unknown, string, RegExp][] = [
    [disposed, 'INVALID_INPUT', /Tensor.*disposed/],
    [new Tensor('string', flat.map(String), [8, 3]), 'INVALID_INPUT', /"1" at row 0/],
    [new Tensor('float16', halves.with(4, 0x7c00), [8, 3]), 'NON_FINITE', /Infinity at row 1, column 1/],
    [{ data: halves, shape: [8, 3], dtype: 'bfloat16' }, 'INVALID_INPUT', /bits of bfloat16/],
    [{ data: Uint8Array.from(flat), shape: [8, 3], dtype: 'float8' }, 'INVALID_INPUT', /bits of float8/],
    [{ data, shape: [8, 3], strides: [24, 8] }, 'INVALID_SHAPE', /entries, not bytes/],
    [{ data, shape: [8, 3], offset: 1 }, 'INVALID_SHAPE', /offset 1/],
    [{ data, shape: [8, 3], order: 'K' }, 'INVALID_SHAPE', /order/],
    [{ a: [1, 2, 3], b: [1, 2] }, 'INVALID_SHAPE', /"b"/],
    [records.map((record) => ({ ...record, name: 'x' })), 'INVALID_INPUT', /option columns/],
    [{ ...columnsOf(), title: 'x' }, 'INVALID_INPUT', /option columns/],
    [new Row(columnsOf()), 'INVALID_INPUT', /Row.*option columns/],
    [arrow.tableFromJSON([{ a: 1 }, { a: null }, { a: 2 }]).toArray(), 'INVALID_INPUT', /null at row 1/],
  ];
  for (const [x, code, message] of cases) await expectFailure(() => PCA.fit(x as any), code, message);
});

test('with columns, no other field makes a record look like a container', async () => {
  const others = { dims: [1], location: 'Paris', shape: 'round', data: {}, klass: 'Matrix', length: 2, 0: 1 };
  const given = records.map((record) => ({ ...others, ...record }));
  for (const x of [given, new Row(columnsOf()), { ...columnsOf(), klass: 'Matrix' }, table.toArray()])
    expectFitOf(await PCA.fit(x, { columns: names }));
});
