import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where `npm run setup:backends` installs programs. It outlives `npm ci`. */
export const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tfjs-pca');
