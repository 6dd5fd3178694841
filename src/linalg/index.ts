export { eigh } from './eigh.js';
export type { Factor, LeadingOptions, Values } from './results.js';
export { qr, svd } from './thin-factors.js';
