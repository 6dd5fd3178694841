// Each backend is downloaded when it is first chosen.
import * as tf from '@tensorflow/tfjs-core';
import plainWasm from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm.wasm?url';
import simdWasm from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm?url';
import threadedWasm from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-threaded-simd.wasm?url';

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
  wasm: { title: 'wasm', needs: 'a browser with WebAssembly turned on', load: loadWasm },
  cpu: { title: 'CPU', needs: 'its script to load', load: () => import('@tensorflow/tfjs-backend-cpu') },
};

export type Backend = keyof typeof BACKENDS;

export const BACKEND_NAMES = Object.keys(BACKENDS) as Backend[];

export async function useBackend(backend: Backend): Promise<void> {
  const { title, needs, load } = BACKENDS[backend];
  await load();
  // A backend that finds no support may not register at all.
  if (!tf.findBackendFactory(backend) || !(await tf.setBackend(backend))) {
    throw new Error(`${title} is not available here: it needs ${needs}. Choose another backend.`);
  }
}

let wasmIsLocated = false;

async function loadWasm(): Promise<void> {
  const { setWasmPaths } = await import('@tensorflow/tfjs-backend-wasm');
  // tfjs refuses new paths once the backend has started.
  if (wasmIsLocated) return;
  wasmIsLocated = true;
  setWasmPaths({
    'tfjs-backend-wasm.wasm': plainWasm,
    'tfjs-backend-wasm-simd.wasm': simdWasm,
    'tfjs-backend-wasm-threaded-simd.wasm': threadedWasm,
  });
}
