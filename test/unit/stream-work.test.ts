import { IncrementalPCA } from 'tfjs-pca';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RowBuffer } from '../../src/streaming/row-buffer.js';
import { expectPromiseKept, independentPca } from '../support/expectations.js';
import { randomRows, tabulate } from '../support/planted.js';
import { HARD_STREAMS } from '../support/streams.js';

test.each([
  ['toJSON', (stream) => stream.toJSON()],
  ['merge', (stream) => new IncrementalPCA().merge(stream)],
  ['nSamples', (stream) => stream.nSamples],
  ['flush', (stream) => stream.flush()],
] as [string, (stream: IncrementalPCA) => unknown][])(
  '%s after each weighted row reads each waiting row once',
  async (_, look) => {
    const reads = vi.spyOn(RowBuffer.prototype, 'samples');
    onTestFinished(() => reads.mockRestore());
    const stream = new IncrementalPCA();
    for (const row of randomRows(200, 3)) await look(await stream.partialFit(row, { weights: [2] }));
    expect((await stream.toPCA()).nSamples).toBe(400);
    expect(reads.mock.results.reduce((rows, { value }) => rows + value.rows, 0)).toBe(200);
  },
);

test.each(HARD_STREAMS)('%s keeps the promise when it is saved after each row', async (_, make) => {
  const rows = make();
  for (const precision of ['auto', 'float64'] as const) {
    const stream = new IncrementalPCA({ precision });
    for (const row of rows) (await stream.partialFit(row)).toJSON();
    expectPromiseKept(await stream.toPCA(), independentPca(rows), precision);
  }
});

test('nSamples follows rows with and without weights, through saves and rejections', async () => {
  const stream = new IncrementalPCA();
  const all: number[][] = [];
  for (const [i, row] of randomRows(40, 3).entries()) {
    const weight = i % 3 === 1 ? i % 4 : undefined;
    await stream.partialFit(row, { weights: weight === undefined ? undefined : [weight] });
    await expect(stream.partialFit([NaN, 0, 0], { weights: [5] })).rejects.toThrow();
    all.push(...tabulate(weight ?? 1, () => row));
    if (i % 7 === 6) stream.toJSON();
    expect(stream.nSamples).toBe(all.length);
  }
  expectPromiseKept(await stream.toPCA(), independentPca(all));
});
