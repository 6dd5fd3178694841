// Each backend is downloaded when it is first chosen.
import * as tf from '@tensorflow/tfjs-core';
import plainWasm from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm.wasm?url';
import simdWasm from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm?url';
import threadedWasm from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-threaded-simd.wasm?url';
import { arrivalOf, download } from './network.js';

export const BACKENDS = {
  webgpu: {
    title: 'WebGPU',
    needs: 'a browser with WebGPU, a supported GPU and an https or localhost address',
    load: () => import('@tensorflow/tfjs-backend-webgpu'),
  },
  webgl: {
    title: 'WebGL',
    needs: 'a browser with WebGL and hardware acceleration turned on',
    load: () => import('@tensorflow/tfjs-backend-webgl'),
  },
  wasm: {
    title: 'wasm',
    needs: 'a browser with WebAssembly turned on',
    load: () => import('@tensorflow/tfjs-backend-wasm'),
  },
  cpu: { title: 'CPU', needs: 'its script to load', load: () => import('@tensorflow/tfjs-backend-cpu') },
};

export type Backend = keyof typeof BACKENDS;

export const BACKEND_NAMES = Object.keys(BACKENDS) as Backend[];

export async function useBackend(backend: Backend, signal: AbortSignal): Promise<void> {
  const { title, needs, load } = BACKENDS[backend];
  await arrivalOf<unknown>(load(), `The ${title} backend`, signal);
  if (backend === 'wasm') await downloadWasmBinary(signal);
  // A backend that finds no support may not register at all.
  if (!tf.findBackendFactory(backend) || !(await tf.setBackend(backend))) {
    throw new Error(`${title} is not available here: it needs ${needs}. Choose another backend.`);
  }
}

let hasWasmBinary = false;

/** tfjs would fetch it while starting the backend, when nothing can be cancelled and no other backend can start. */
async function downloadWasmBinary(signal: AbortSignal): Promise<void> {
  // tfjs refuses new paths once the backend has started.
  if (hasWasmBinary) return;
  const { setWasmPaths } = await BACKENDS.wasm.load();
  const hasSimd = await tf.env().getAsync('WASM_HAS_SIMD_SUPPORT');
  const hasThreads = await tf.env().getAsync('WASM_HAS_MULTITHREAD_SUPPORT');
  const binary = !hasSimd ? plainWasm : hasThreads ? threadedWasm : simdWasm;
  const url = URL.createObjectURL(await download(binary, 'The wasm backend', signal));
  setWasmPaths({
    'tfjs-backend-wasm.wasm': url,
    'tfjs-backend-wasm-simd.wasm': url,
    'tfjs-backend-wasm-threaded-simd.wasm': url,
  });
  hasWasmBinary = true;
}
