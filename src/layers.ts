export { AffineLayer, affineLayer } from './layers/affine-layer.js';
export { denseLayer } from './layers/dense-layer.js';
export type { LayerOptions } from './layers/shared.js';
