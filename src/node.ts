import * as util from 'node:util';
import * as tf from '@tensorflow/tfjs-core';
import { PCAError } from './errors.js';

/** The backends that run in Node, fastest first, with the package that registers each. */
const BACKENDS = [
  ['tensorflow', '@tensorflow/tfjs-node'],
  ['wasm', '@tensorflow/tfjs-backend-wasm'],
  ['cpu', '@tensorflow/tfjs-backend-cpu'],
] as const;

/** The tfjs name of a backend that runs in Node. `'tensorflow'` is tfjs-node. */
export type NodeBackend = (typeof BACKENDS)[number][0];

/**
 * Makes the fastest installed backend that works the active one: tfjs-node, else wasm, else cpu.
 * It also restores `util.isNullOrUndefined`, without which tfjs-node's ops throw.
 *
 * @returns The backend's name, as `tf.getBackend()` gives it.
 * @throws A `PCAError` with code `NO_BACKEND` if none starts. Its `cause` holds each one's failure.
 */
export async function useFastestBackend(): Promise<NodeBackend> {
  restoreRemovedUtilities();
  const failures: unknown[] = [];
  for (const [name, packageName] of BACKENDS) {
    try {
      await start(name, packageName);
      return name;
    } catch (failure) {
      failures.push(failure);
    }
  }
  throw new PCAError(
    'NO_BACKEND',
    'No TensorFlow.js backend could be started. Install one of these, listed fastest first: ' +
      `${BACKENDS.map(([, packageName]) => packageName).join(', ')}.`,
    { cause: new AggregateError(failures, 'Why each backend did not start') },
  );
}

async function start(name: NodeBackend, packageName: string): Promise<void> {
  // The caller may have registered the name already, for instance through tfjs-node-gpu.
  if (!tf.findBackendFactory(name)) await import(/* @vite-ignore */ /* webpackIgnore: true */ packageName);
  if (!(await tf.setBackend(name))) throw new Error(`The ${name} backend failed to initialize.`);
  // A backend can load and still be unable to run a kernel.
  const product = tf.tidy(() => tf.matMul([[1, 2]], [[3], [4]]).dataSync()[0]);
  if (product !== 11) throw new Error(`The ${name} backend computed 1·3 + 2·4 as ${product}.`);
}

/** tfjs-node calls these two in its ops. Node has deprecated the first and removed the second. */
function restoreRemovedUtilities(): void {
  // The module's own object, which an ES module gets as the default export.
  const utilities = ((util as { default?: object }).default ?? util) as Record<string, unknown>;
  utilities.isArray ??= Array.isArray;
  utilities.isNullOrUndefined ??= (value: unknown) => value === null || value === undefined;
}
