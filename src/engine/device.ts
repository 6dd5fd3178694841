import * as tf from '@tensorflow/tfjs-core';
import { largestMagnitude } from '../dense/vector.js';
import { PCAError } from '../errors.js';
import { requireAtMost } from '../limits.js';
import { download } from './download.js';
import { float32Profile, type Profile } from './profile.js';

/** The fields through which backends expose their devices and heaps. */
interface GpuBackend {
  /** Set when a GPU backend is removed. */
  disposed?: boolean;
  /** Null once the backend is removed. */
  wasm?: { _malloc(bytes: number): number; _free(address: number): void } | null;
  dataIdMap?: tf.DataStorage<{ refCount: number }>;
  texData?: { get(dataId: object): { values?: Float32Array | Int32Array; slice?: object } | undefined };
  tensorMap?: {
    get(dataId: object): { values?: unknown; external?: boolean; resource?: object } | undefined;
  };
  getBufferData?: (buffer: object) => Promise<ArrayBuffer>;
  gpgpu?: { gl: WebGLRenderingContext; vertexBuffer: WebGLBuffer };
  adapterInfo?: AdapterInfo;
  device?: EventTarget & {
    adapterInfo?: AdapterInfo;
    limits: { maxStorageBufferBindingSize: number; maxBufferSize: number };
    lost: Promise<unknown>;
    pushErrorScope(filter: 'validation'): void;
    popErrorScope(): Promise<unknown>;
  };
}

interface AdapterInfo {
  isFallbackAdapter?: boolean;
  architecture?: string;
  description?: string;
}

/** WebGPU dispatches at most 65,535 workgroups along an axis, and its transpose covers 16 rows with each. */
const WEBGPU_MAX_SIDE = 65_535 * 16;

/** The wasm heap ends at 4 GiB, and a product needs room for its operands and a packed copy. */
const WASM_MAX_SIZE = 2 ** 27;

/** Starts the best registered backend if none is running. Resolves to false if there is none to start. */
export async function startBackend(): Promise<boolean> {
  if (Object.keys(tf.engine().registryFactory).length === 0) return false;
  return tf.ready().then(
    () => true,
    () => false,
  );
}

function activeBackend(): GpuBackend {
  return tf.backend() as GpuBackend;
}

/** Not by name, which React Native changes. */
export function isWebGl(): boolean {
  return activeBackend().gpgpu !== undefined;
}

/** The bits after the point with which WebGL's shaders compute. A lost context has no answer, and fails later by name. */
export function shaderDigits(): number {
  const { gl } = activeBackend().gpgpu!;
  return gl.getShaderPrecisionFormat(gl.FRAGMENT_SHADER, gl.HIGH_FLOAT)?.precision ?? Infinity;
}

export function isHalfPrecision(): boolean {
  if (!isWebGl()) return false;
  // The first flag is derived from the second only once, so either can be the one that was set.
  return !tf.env().getBool('WEBGL_RENDER_FLOAT32_ENABLED') || tf.env().getBool('WEBGL_FORCE_F16_TEXTURES');
}

export function requireFloat32(advice: string): void {
  if (isHalfPrecision()) {
    throw new PCAError('PRECISION_LOSS', `This device's WebGL stores only half-precision numbers. ${advice}`);
  }
}

/** WebGL stores int32 as float32, and drops the exact values when it uploads them. */
export function isRoundedByUpload(tensor: tf.Tensor): boolean {
  const values = tensor.dtype === 'int32' && waitingValues(tensor);
  return !!values && largestMagnitude(values) > 2 ** 24;
}

/** The values of a tensor that WebGL has yet to upload, or has read already. */
export function waitingValues({ dataId }: tf.Tensor): Float32Array | Int32Array | undefined {
  const { values, slice } = activeBackend().texData?.get(dataId) ?? {};
  // A slice that shares a texture is given all the values of its parent.
  return slice ? undefined : values;
}

export function integersTooLarge(): PCAError {
  return new PCAError(
    'PRECISION_LOSS',
    `The ${tf.getBackend()} backend computes with int32 as float32, which drops digits of integers this large. Pass plain arrays.`,
  );
}

/** The most numbers that one tensor can hold on the active backend. tfjs checks none of these. */
function maxTensorSize(): number {
  const { gpgpu, device } = activeBackend();
  if (device) return Math.min(device.limits.maxStorageBufferBindingSize, device.limits.maxBufferSize) / 4;
  if (gpgpu) return tf.env().getNumber('WEBGL_MAX_TEXTURE_SIZE') ** 2;
  return tf.getBackend() === 'wasm' ? WASM_MAX_SIZE : 2 ** 31 - 1;
}

export function hasHeap(): boolean {
  return !!activeBackend().wasm;
}

/** Whether the wasm heap can take this many more numbers. tfjs does not check, and then writes over the heap's start. */
export function hasHeapRoom(size: number): boolean {
  const { wasm } = activeBackend();
  if (!wasm || size <= 0) return true;
  const piece = Math.min(size, WASM_MAX_SIZE);
  const address = wasm._malloc(Float32Array.BYTES_PER_ELEMENT * piece);
  const hasRoom = address !== 0 && hasHeapRoom(size - piece);
  wasm._free(address);
  return hasRoom;
}

export function requireHeapRoom(size: number, what: string): void {
  if (hasHeapRoom(size)) return;
  const mebibytes = Math.ceil((Float32Array.BYTES_PER_ELEMENT * size) / 2 ** 20);
  throw new PCAError(
    'TOO_LARGE',
    `The wasm heap has no room for the ${mebibytes} MiB of ${what}. ` +
      'Dispose of other tensors, or pass fewer rows at a time, or plain arrays.',
  );
}

export function requireTensorRoom(rows: number, columns: number): void {
  const what = `On the ${tf.getBackend()} backend, the size of a ${rows} × ${columns} tensor`;
  requireAtMost(rows * columns, maxTensorSize(), what, 'Pass fewer rows at a time, or plain arrays.');
}

/** A product covers twice as many rows or columns with each workgroup as a transpose does. */
export function requireFactorRoom(rows: number, columns: number, copies = 1): void {
  requireTensorRoom(rows, columns);
  // wasm packs each of them again at its first product.
  requireHeapRoom(2 * copies * rows * columns, "the model's tensors");
  if (!activeBackend().device) return;
  requireAtMost(
    Math.max(rows, columns),
    2 * WEBGPU_MAX_SIDE,
    'On WebGPU, the width of a row',
    'Pass plain arrays.',
  );
}

/** Whether the active backend holds the tensor outside JavaScript, and can be read without waiting. */
export function isOnFastCpuBackend(tensor: tf.Tensor): boolean {
  return ['tensorflow', 'wasm'].includes(tf.getBackend()) && holderOf(tensor) === tf.backend();
}

function holderOf({ dataId }: tf.Tensor): tf.KernelBackend | undefined {
  return tf.engine().state.tensorInfo.get(dataId)?.backend;
}

/** Like `tensor.dispose()`, which throws if the tensor's wasm backend has been removed, as it is in a restart. */
export function disposeTensor(tensor: tf.Tensor): void {
  if (tensor.isDisposed) return;
  const holder = holderOf(tensor) as GpuBackend | undefined;
  // The heap is gone. Once the backend has forgotten the data, tfjs only corrects its counts.
  if (holder?.wasm === null && holder.dataIdMap?.get(tensor.dataId).refCount === 1)
    holder.dataIdMap.delete(tensor.dataId);
  tensor.dispose();
}

export function backendChanged(): PCAError {
  return new PCAError(
    'BACKEND_FAILURE',
    `The backend changed to ${tf.getBackend()} during a fit. Await the fit first.`,
  );
}

export function activeProfile(): Profile {
  return float32Profile(tf.getBackend(), maxTensorSize());
}

const SOFTWARE_RENDERERS = /swiftshader|llvmpipe|lavapipe|softpipe|software|basic render|\bwarp\b/i;

/** Whether the active GPU backend runs its shaders on the CPU, as browsers do where they have no usable GPU. */
export function isSoftwareRenderer(): boolean {
  const { gpgpu, device, adapterInfo } = activeBackend();
  if (gpgpu) {
    const { gl } = gpgpu;
    const names = gl.getExtension('WEBGL_debug_renderer_info');
    return SOFTWARE_RENDERERS.test(String(gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER)));
  }
  // Older browsers tell only the adapter, of which tfjs keeps the architecture.
  const { isFallbackAdapter, architecture, description } = device?.adapterInfo ?? adapterInfo ?? {};
  return !!isFallbackAdapter || SOFTWARE_RENDERERS.test(`${architecture} ${description}`);
}

export function backendFailure(reason: string, cause?: unknown): PCAError {
  return new PCAError(
    'BACKEND_FAILURE',
    `The ${tf.getBackend()} backend failed: ${reason}. Restart it or choose another, and make the tensors again.`,
    { cause },
  );
}

/** What tfjs threw, as an error of this library. */
export function asBackendFailure(error: unknown): PCAError {
  if (error instanceof PCAError) return error;
  return backendFailure(error instanceof Error ? error.message : String(error), error);
}

const LOST_CONTEXT = 'the WebGL context was lost';

/** Why each backend that has been looked at can no longer be trusted, if it cannot. */
const ruins = new WeakMap<GpuBackend, string | undefined>();

/** A loss is for good: a browser may restore a WebGL context, but none of what tfjs had put in it. */
function ruinOf(backend: GpuBackend): string | undefined {
  const { gpgpu, device } = backend;
  if (backend.disposed || backend.wasm === null) return 'it was removed';
  if (!ruins.has(backend)) {
    // Asked only once, because it waits for the GPU.
    ruins.set(backend, gpgpu?.gl.isBuffer(gpgpu.vertexBuffer) === false ? LOST_CONTEXT : undefined);
    // React Native has no canvas.
    gpgpu?.gl.canvas?.addEventListener?.('webglcontextlost', () => ruins.set(backend, LOST_CONTEXT));
    void device?.lost.then(() => ruins.set(backend, 'the WebGPU device was lost'));
  }
  return gpgpu?.gl.isContextLost() ? LOST_CONTEXT : ruins.get(backend);
}

function requireLive(backend: GpuBackend): void {
  const ruin = ruinOf(backend);
  if (ruin) throw backendFailure(ruin);
}

/** Refuses a tensor that tfjs could read as zeros: on a lost device, or on a WebGPU backend that is not active. */
export function requireLiveDevice(tensor: tf.Tensor): void {
  const active = activeBackend();
  const holder = (holderOf(tensor) as GpuBackend | undefined) ?? active;
  requireLive(holder);
  requireLive(active);
  // tfjs would move it through a canvas, which some browsers leave blank.
  if (holder === active || !holder.device || holder.tensorMap?.get(tensor.dataId)?.values) return;
  throw new PCAError(
    'BACKEND_FAILURE',
    `The tensor is on WebGPU, but the backend is now ${tf.getBackend()}. Call await tensor.data() first, to fetch its values.`,
  );
}

/**
 * Fails the work if the device is lost or reports an error meanwhile, whatever the work made of what it read.
 * WebGPU drops a whole batch of commands for one bad command or allocation, and leaves old numbers in their
 * outputs. Batches are shared, so an error in anyone's op counts.
 */
export async function watchDevice<T>(work: () => Promise<T>): Promise<T> {
  const backend = activeBackend();
  const { device } = backend;
  let fault: { message: string } | undefined;
  const noteFault = (event: Event) => (fault ??= (event as Event & { error: typeof fault }).error);
  const requireSound = () => {
    requireLive(backend);
    if (fault) throw backendFailure(fault.message.split('\n')[0].replace(/\.$/, ''), fault);
  };
  requireSound();
  device?.addEventListener('uncapturederror', noteFault);
  try {
    return await work();
  } finally {
    device?.removeEventListener('uncapturederror', noteFault);
    requireSound();
  }
}

/** Reads at once. The values stay out of `tf.tidy`, which would search them one by one for tensors. */
export function valuesOf(compute: () => tf.Tensor): Float32Array {
  const tensor = tf.tidy(compute);
  try {
    return tensor.dataSync<'float32'>();
  } finally {
    tensor.dispose();
  }
}

/** Reads a tensor. tfjs answers with zeros, or never, once a WebGL context is lost. */
export function readTensor(tensor: tf.Tensor): Promise<Float32Array | Int32Array> {
  const backend = activeBackend();
  return watchDevice(async () => {
    let poll: ReturnType<typeof setInterval> | undefined;
    const loss = new Promise<never>((_, reject) => {
      if (backend.gpgpu) poll = setInterval(() => ruinOf(backend) && reject(), 50);
    });
    try {
      const values = await Promise.race([
        readSharedBuffer(tensor) ?? download(tensor, holderOf(tensor)),
        loss,
      ]);
      // WebGPU reads the whole of the buffer that a tensor was made from.
      return values.subarray(0, tensor.size);
    } catch (error) {
      throw asBackendFailure(error);
    } finally {
      clearInterval(poll);
      await collectErrors(backend);
    }
  });
}

/**
 * Reads a `zeroCopy` WebGPU tensor, and gives nothing for any other. Its owner may rewrite the buffer, but tfjs answers
 * every read with what the first one found. So this neither uses nor fills tfjs's cache.
 */
function readSharedBuffer(tensor: tf.Tensor): Promise<Float32Array | Int32Array> | undefined {
  const holder = holderOf(tensor) as GpuBackend | undefined;
  const { external, resource } = holder?.tensorMap?.get(tensor.dataId) ?? {};
  if (!external || !resource) return undefined;
  const Values = tensor.dtype === 'int32' ? Int32Array : Float32Array;
  return holder?.getBufferData?.(resource).then((bytes) => new Values(bytes));
}

async function collectErrors(backend: GpuBackend): Promise<void> {
  const { gpgpu, device } = backend;
  // A texture that could not be allocated stays in tfjs's pool, and reads as zeros.
  if (gpgpu && gpgpu.gl.getError() === gpgpu.gl.OUT_OF_MEMORY) ruins.set(backend, 'WebGL ran out of memory');
  // News of an error or a loss may trail a read. An empty scope is the cheapest round trip to the device.
  device?.pushErrorScope('validation');
  await device?.popErrorScope().catch(() => {});
}
