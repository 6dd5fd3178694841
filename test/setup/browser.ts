import '@tensorflow/tfjs-backend-webgpu';
import { inject } from 'vitest';
import { activate } from './activate.js';

await activate(inject('project'));
