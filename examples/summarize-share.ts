// The worker of 7-workers.ts.
import { createReadStream } from 'node:fs';
import '@tensorflow/tfjs-backend-wasm';
import { IncrementalPCA } from 'tfjs-pca';

export default async function summarizeShare(share: {
  path: string;
  columns: number;
  firstRow: number;
  rows: number;
}) {
  const { path, columns, firstRow, rows } = share;
  const rowBytes = 4 * columns;
  const range = { start: firstRow * rowBytes, end: (firstRow + rows) * rowBytes - 1 };

  const stream = new IncrementalPCA();
  for await (const bytes of createReadStream(path, { ...range, highWaterMark: 5000 * rowBytes })) {
    const data = new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
    await stream.partialFit({ data, shape: [data.length / columns, columns] });
  }
  await stream.flush();
  // The size of a summary depends only on the number of columns.
  return stream.toJSON();
}
