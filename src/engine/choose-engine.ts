import { flatTable } from '../data/host-table.js';
import type { Samples } from '../data/samples.js';
import { type HostTable, type Table, type TensorTable, wholeOf } from '../data/table.js';
import { PCAError, type PCAErrorCode } from '../errors.js';
import type { Task } from '../task.js';
import {
  activeProfile,
  backendChanged,
  integersTooLarge,
  isHalfPrecision,
  isOnFastCpuBackend,
  isRoundedByUpload,
  isSoftwareRenderer,
  readTensor,
  requireFloat32,
  startBackend,
  valuesOf,
  watchDevice,
} from './device.js';
import type { Engine } from './engine.js';
import { HostEngine } from './host-engine.js';
import { multipliesInFloat32 } from './product-precision.js';
import { hostProfile, type Profile } from './profile.js';
import { TensorEngine } from './tensor-engine.js';
import { slice } from './tensor-ops.js';
import { FusedEngine } from './webgpu/fused-engine.js';

/** `'float32'`: tensor ops on the active backend. `'float64'`: the CPU fallback. `'auto'`: the faster one that is accurate enough. */
export type Precision = 'auto' | 'float32' | 'float64';

/** Work this short is not worth a backend's start-up, or the loss of digits. */
export const NEGLIGIBLE_MS = 2;

/** A tensor with more numbers is not downloaded from a GPU to save time. */
const LARGEST_CHEAP_DOWNLOAD = 2 ** 15;

const SMALLEST_VIEWED = 2 ** 21;

/** How many of a tensor's numbers are read back and made ready for float64 in a millisecond. */
const WIDENED_PER_MS = 2e5;

/** Failures of float32, or of a device's size, that float64 on the host may not have. */
const CURED_BY_FLOAT64: PCAErrorCode[] = ['PRECISION_LOSS', 'NOT_CONVERGED', 'OUT_OF_RANGE', 'TOO_LARGE'];

export interface Job {
  readonly precision: Precision;
  /** The data, if float64 would have to read all of it back. */
  readonly table?: Table;
  /** How many numbers a device would have to be sent, if they are not the table's. */
  readonly size?: number;
  /** The milliseconds that the job is expected to take on an engine. */
  cost(profile: Profile): number;
}

/** The engines to try, in order. Under `'auto'` the last is always float64. */
export async function chooseEngines({ precision, table, size, cost }: Job): Promise<Profile[]> {
  const losesIntegers = table?.kind === 'tensor' && isRoundedByUpload(table.tensor);
  if (precision === 'float32') {
    if (losesIntegers) throw integersTooLarge();
    return [await requiredProfile()];
  }
  // A viewed tensor must be read again for each pass, or else kept in a copy of twice its size.
  const host = table && isViewed(table) ? { ...hostProfile(), packedPerMs: WIDENED_PER_MS } : hostProfile();
  if (precision === 'float64' || losesIntegers) return [host];

  const tensorSize = table?.kind === 'tensor' ? table.tensor.size : 0;
  const hostCost = cost(host) + tensorSize / WIDENED_PER_MS;
  const isLargeTensor = tensorSize > LARGEST_CHEAP_DOWNLOAD;
  if (hostCost < NEGLIGIBLE_MS && !isLargeTensor) return [host];
  if (!(await startBackend()) || isHalfPrecision()) return [host];
  const device = activeProfile();
  const uploads = table ? table.rows * table.columns - tensorSize : (size ?? 0);
  const isFaster =
    (isLargeTensor && device.isGpu) ||
    (cost(device) + startUpCost(device, uploads) < hostCost && !isSoftwareRenderer());
  return isFaster && (await hasAllDigits(device)) ? [device, host] : [host];
}

/** Every fit is priced as a first one, so that the same data always takes the same route. */
function startUpCost({ startUp }: Profile, uploads: number): number {
  return startUp ? startUp.ms + uploads / startUp.uploadedPerMs : 0;
}

/** The fused kernels do not use the backend's product. */
async function hasAllDigits({ isFused }: Profile): Promise<boolean> {
  return isFused || multipliesInFloat32();
}

async function requiredProfile(): Promise<Profile> {
  if (!(await startBackend())) {
    throw new PCAError(
      'NO_BACKEND',
      "precision: 'float32' needs a tfjs backend, and none could be started. Import one, or use 'auto'.",
    );
  }
  const advice = "Use precision: 'auto' or 'float64'.";
  requireFloat32(advice);
  const profile = activeProfile();
  if (await hasAllDigits(profile)) return profile;
  throw new PCAError(
    'PRECISION_LOSS',
    `The ${profile.backend} backend multiplies with fewer digits than float32 has. ${advice} ` +
      'On an NVIDIA card, setting NVIDIA_TF32_OVERRIDE=0 in the environment restores them.',
  );
}

/** Lends an engine to `work`. If another engine follows, a failure that float64 may cure gives nothing instead. */
export async function withEngine<T>(
  profile: Profile,
  task: Task,
  isLast: boolean,
  work: (engine: Engine) => Promise<T>,
): Promise<T | undefined> {
  const isHost = profile.precision === 'float64';
  const engine = isHost
    ? new HostEngine(task)
    : new (profile.isFused ? FusedEngine : TensorEngine)(profile, task);
  try {
    return await (isHost ? work(engine) : watchDevice(() => work(engine)));
  } catch (error) {
    if (isLast || !(error instanceof PCAError && CURED_BY_FLOAT64.includes(error.code))) throw error;
    return undefined;
  } finally {
    engine.close();
  }
}

/** For a job that starts afresh in float64 where float32 gives up. */
export async function runOnEngine<T>(job: Job & { task: Task; run(engine: Engine): Promise<T> }): Promise<T> {
  const profiles = await chooseEngines(job);
  let result: T | undefined;
  for (const profile of profiles)
    result ??= await withEngine(profile, job.task, profile === profiles.at(-1), job.run);
  return result as T;
}

/** The samples in a form that the engine can load: float64 needs tensors read back. */
export async function samplesFor(engine: Engine, samples: Samples): Promise<Samples> {
  if (engine.profile.precision === 'float32') return samples;
  if (samples.table) {
    const table = isViewed(samples.table) ? viewOf(samples.table) : await onHost(samples.table, engine.task);
    return { ...samples, table, batches: () => [table] };
  }
  return {
    ...samples,
    async *batches() {
      for await (const batch of samples.batches()) yield await onHost(batch, engine.task);
    },
  };
}

/** A large tall tensor on a CPU backend is read a region at a time, which spares a copy of it. */
function isViewed(table: Table): table is TensorTable {
  if (table.kind !== 'tensor' || table.rows < table.columns) return false;
  return table.tensor.size >= SMALLEST_VIEWED && isOnFastCpuBackend(table.tensor);
}

function viewOf({ tensor, ...shape }: TensorTable): HostTable {
  return {
    ...shape,
    kind: 'host',
    read(region, out, shift) {
      if (!isOnFastCpuBackend(tensor)) throw backendChanged();
      const part = flatTable(
        valuesOf(() => slice(tensor, region)),
        [region.rows, region.columns],
      );
      part.read(wholeOf(part), out, shift);
    },
  };
}

/** Reads a tensor whole: slicing it would first round it to half precision on some devices. */
export async function onHost(table: Table, task: Task): Promise<HostTable> {
  if (table.kind !== 'tensor') return table;
  const { tensor, firstRow, featureNames } = table;
  return { ...flatTable(await task.wait(readTensor(tensor)), tensor.shape, firstRow), featureNames };
}
