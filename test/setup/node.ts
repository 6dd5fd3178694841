import { inject } from 'vitest';
import { useFastestBackend } from '../../src/node.js';
import { activate } from './activate.js';
import { useDawn } from './dawn.js';

const project = inject('project');

if (project === 'wasm') await import('@tensorflow/tfjs-backend-wasm');
if (project === 'dawn') await useDawn();
if (project === 'tensorflow') {
  // Imported first so that a binding that does not load fails with its own message.
  await import('@tensorflow/tfjs-node');
  await useFastestBackend();
}

await activate(project === 'dawn' ? 'webgpu' : project);
