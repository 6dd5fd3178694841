import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { powerLaw, type Workload } from './workloads.js';

const CACHE = '.cache/bench';
const FASHION_FOLDER = process.env.FASHION_MNIST ?? '/usr/share/datasets/fashion-mnist';
const IDX_HEADER_BYTES = 16;

/** The path of the workload's data as raw float32, so that every library is given the same numbers. */
export function dataFile({ source, rows, columns }: Workload) {
  const path = join(CACHE, `${source.replace(' ', '-')}-${rows}x${columns}.f32`);
  if (!existsSync(path)) {
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(path, source === 'power law' ? powerLaw(rows, columns) : fashionImages(rows * columns));
  }
  return path;
}

export function loadData(workload: Workload) {
  const { buffer, byteOffset, length } = readFileSync(dataFile(workload));
  return new Float32Array(buffer, byteOffset, length / 4);
}

function fashionImages(pixels: number) {
  const path = join(FASHION_FOLDER, 'train-images-idx3-ubyte.gz');
  if (!existsSync(path)) {
    throw new Error(
      `${path} is missing. Install Debian's dataset-fashion-mnist, or set FASHION_MNIST to its folder.`,
    );
  }
  return new Float32Array(
    gunzipSync(readFileSync(path)).subarray(IDX_HEADER_BYTES, IDX_HEADER_BYTES + pixels),
  );
}
