import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as tf from '@tensorflow/tfjs-core';
import { findChromium } from '../../scripts/chromium.js';

/**
 * Makes WebGPU the active backend in Node, through Dawn: on the GPU if there is one, else on Chromium's
 * SwiftShader. Resolves to the adapter's description, so that a caller can tell which.
 */
export async function useDawn() {
  const { create, globals } = await import('webgpu');
  let gpu = create([]);
  let adapter = await gpu.requestAdapter();
  if (!adapter && !process.env.VK_ICD_FILENAMES) {
    const driver = await findSwiftShader();
    if (driver) process.env.VK_ICD_FILENAMES = driver;
    gpu = create([]);
    adapter = await gpu.requestAdapter();
  }
  if (!adapter) {
    throw new Error(
      'Dawn found no adapter. On Linux it needs libvulkan1 and a driver; see docs/contributing.md.',
    );
  }

  // The backend registers itself only if navigator.gpu exists when it loads.
  Object.assign(globalThis, globals);
  Object.assign(navigator, { gpu });
  await import('@tensorflow/tfjs-backend-webgpu');
  if (!(await tf.setBackend('webgpu'))) throw new Error('The webgpu backend failed to initialize on Dawn.');
  return adapter.info;
}

async function findSwiftShader() {
  const chromium = await findChromium();
  if (!chromium) return undefined;
  // It lies beside the browser, but on Debian the command is a wrapper in another folder.
  const folder = dirname(realpathSync(chromium));
  return ['.', '../lib/chromium'].map((to) => join(folder, to, 'vk_swiftshader_icd.json')).find(existsSync);
}
