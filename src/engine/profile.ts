import { hasVectorKernels } from '../dense/kernels/vector.js';
import type { Side } from './engine.js';

/** What planning and error estimates need to know of an engine. Speeds are rough; only their ratios matter. */
export interface Profile {
  /** The tfjs backend's name; `'cpu'` for float64. */
  readonly backend: string;
  readonly precision: 'float32' | 'float64';
  /** Whether launches, readbacks and new shapes are what cost most. */
  readonly isGpu?: boolean;
  /** Whether the engine has this library's own kernels, which centre a tensor as they read it and skip G's mirrored half. */
  readonly isFused?: boolean;
  /** Whether a run of a tensor's rows is a view, if it starts and ends at multiples of this many numbers. */
  readonly viewAlignment?: number;
  /** Whether an operand that was packed for one product stays packed for the next. */
  readonly keepsPacked?: boolean;
  /** The relative error of one rounding. */
  readonly roundoff: number;
  /** The relative error of a long inner product at its worst, which is when all its terms are equal. */
  readonly sumError: number;
  /** The same for inner products of rows, where a backend adds those in longer runs. */
  readonly rowSumError?: number;
  /** How many numbers of the data to work on at a time. */
  readonly blockSize: number;
  /** The most rows in such a block. */
  readonly blockLength: number;
  /** The most numbers in one operand. */
  readonly maxSize: number;
  readonly flopsPerMs: number;
  /** Numbers through one elementwise operation. */
  readonly elementsPerMs: number;
  /** Numbers made ready to be the right operand of a product, or transposed. */
  readonly packedPerMs: number;
  readonly msPerOperation: number;
  readonly msPerReadback: number;
  /** What an op costs the first time that it meets a shape, where that compiles a shader. */
  readonly msPerShape?: number;
  /** What a first fit waits for its shaders, and how many numbers reach the device in a millisecond. */
  readonly startUp?: { readonly ms: number; readonly uploadedPerMs: number };
}

/** The longest run of an inner product that is added in order. */
export const SUM_LENGTH = 512;

/** Derived, and reached on tfjs-node: equal terms all round the same way, by a quarter of a roundoff each. */
const SUM_ROUNDOFFS = SUM_LENGTH / 4;

/**
 * The width of the panels in which a Gram matrix is formed. Narrow ones skip more of the mirrored half, but multiply
 * less efficiently, and panels of columns need a copy. A GPU prefers few launches.
 */
export function panelWidth({ backend, isGpu }: Profile, size: number, side: Side = 'columns'): number {
  const [ideal, fewest] = backend === 'tensorflow' ? (side === 'rows' ? [240, 280] : [200, 480]) : [80, 200];
  if (isGpu || size < fewest) return size;
  return 16 * Math.ceil(size / Math.min(Math.max(2, Math.round(size / ideal)), 12) / 16);
}

export const FLOAT64_PROFILE: Profile = {
  backend: 'cpu',
  precision: 'float64',
  roundoff: 2 ** -53,
  sumError: 2 ** -53 * SUM_ROUNDOFFS,
  blockSize: 2 ** 17,
  blockLength: 8192,
  maxSize: 2 ** 29,
  flopsPerMs: 2.6e7,
  elementsPerMs: 2e6,
  packedPerMs: 2e6,
  msPerOperation: 0.001,
  msPerReadback: 0,
};

const PLAIN_FLOAT64_PROFILE: Profile = { ...FLOAT64_PROFILE, flopsPerMs: 7e6 };

/** Float64 at the speed that it has on this host. */
export function hostProfile(): Profile {
  return hasVectorKernels() ? FLOAT64_PROFILE : PLAIN_FLOAT64_PROFILE;
}

/** What a model says of the engine that fitted it. */
export type EngineInfo = Pick<Profile, 'backend' | 'precision'>;

export const HOST_INFO: EngineInfo = { backend: FLOAT64_PROFILE.backend, precision: 'float64' };

type Speeds = Omit<Profile, keyof EngineInfo | 'roundoff' | 'sumError' | 'blockLength' | 'maxSize'>;

/** About 30 ms was measured for each shader. */
const MS_PER_SHADER = 30;

/** WebGL, on a modest card. Backends that tfjs does not ship, such as React Native's, are taken for it. */
const GPU: Speeds = {
  isGpu: true,
  blockSize: 2 ** 25,
  flopsPerMs: 1e9,
  elementsPerMs: 1e7,
  packedPerMs: 1e7,
  msPerOperation: 0.2,
  msPerReadback: 3,
  msPerShape: MS_PER_SHADER,
  startUp: { ms: 20 * MS_PER_SHADER, uploadedPerMs: 5e5 },
};

const SPEEDS: Partial<Record<string, Speeds>> = {
  webgpu: {
    ...GPU,
    isFused: true,
    msPerShape: undefined,
    flopsPerMs: 2e9,
    elementsPerMs: 3e7,
    packedPerMs: Infinity,
    startUp: { ms: 5 * MS_PER_SHADER, uploadedPerMs: 5e5 },
  },
  tensorflow: {
    // With `transposeB`, libtensorflow's runs reach twice `SUM_LENGTH`.
    rowSumError: 2 ** -24 * 2 * SUM_ROUNDOFFS,
    viewAlignment: 16,
    blockSize: 2 ** 22,
    flopsPerMs: 2e8,
    elementsPerMs: 3e6,
    packedPerMs: 3e6,
    msPerOperation: 0.04,
    msPerReadback: 0.05,
  },
  wasm: {
    keepsPacked: true,
    blockSize: 2 ** 18,
    flopsPerMs: 3.5e7,
    elementsPerMs: 1e6,
    packedPerMs: 1.5e5,
    msPerOperation: 0.02,
    msPerReadback: 0.01,
  },
  cpu: {
    blockSize: 2 ** 16,
    flopsPerMs: 1e6,
    elementsPerMs: 1e5,
    packedPerMs: 1e5,
    msPerOperation: 0.02,
    msPerReadback: 0,
  },
};

export function isGpu(backend: string): boolean {
  return !!(SPEEDS[backend] ?? GPU).isGpu;
}

export function float32Profile(backend: string, maxSize: number): Profile {
  const speeds = SPEEDS[backend] ?? GPU;
  return {
    backend,
    precision: 'float32',
    roundoff: 2 ** -24,
    sumError: 2 ** -24 * SUM_ROUNDOFFS,
    ...speeds,
    maxSize,
    blockSize: Math.min(speeds.blockSize, maxSize / 2),
    blockLength: speeds.isFused ? 2 ** 21 : speeds.isGpu ? 2 ** 19 : 2 ** 16,
  };
}
