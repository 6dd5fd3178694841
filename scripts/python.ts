import { join } from 'node:path';
import { cache } from './cache.js';

export const pythonPrefix = join(cache, 'python');

/** The interpreter named by PYTHON, else the one that `npm run setup:backends` installs. */
export const python = process.env.PYTHON || join(pythonPrefix, 'bin/python');
