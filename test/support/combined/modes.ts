// The shapes that each run of the sweep draws from.

export interface Shape {
  /** The short side and the long one. Either may be the rows. */
  readonly sides: readonly [number, number];
  /** The only counts of components to ask for. By default any count or share. */
  readonly counts?: readonly number[];
  /** Float64 must first read a tensor back, so `'auto'` takes float32 for smaller tensors than arrays. */
  readonly only?: 'tensors' | 'wide tensors';
}

export interface Mode {
  readonly precision: 'auto' | 'float32';
  readonly shapes: readonly Shape[];
  /** How many consecutive seeds share a matrix and its reference, which cost more than a fit. */
  readonly casesPerMatrix: number;
}

export const MODES = {
  /** Near the smallest shapes at which `'auto'` takes float32 on tfjs-node, on each route to the components. */
  'auto-tensorflow': {
    precision: 'auto',
    casesPerMatrix: 10,
    shapes: [
      { sides: [32, 13_000], only: 'tensors' },
      { sides: [64, 5800], only: 'tensors' },
      { sides: [96, 3300], only: 'tensors' },
      { sides: [131, 2200], only: 'tensors' },
      { sides: [128, 5100] },
      { sides: [161, 3500] },
      { sides: [200, 2700] },
      { sides: [256, 1500], counts: [10, 12, 20, 40] },
      { sides: [521, 900], counts: [10, 12, 20, 40] },
      { sides: [521, 1500], counts: [1, 2, 3, 5], only: 'tensors' },
    ],
  },
  /** On wasm it does so only for a few components of squarish data, which is iterated on directly. */
  'auto-wasm': {
    precision: 'auto',
    casesPerMatrix: 16,
    shapes: [
      { sides: [450, 2000], counts: [3, 4, 5, 6], only: 'wide tensors' },
      { sides: [521, 2000], counts: [3, 4, 5, 6], only: 'wide tensors' },
      { sides: [700, 1100], counts: [11, 12, 13, 14], only: 'wide tensors' },
      { sides: [700, 1700], counts: [11, 12, 13, 14] },
    ],
  },
  float32: {
    precision: 'float32',
    casesPerMatrix: 6,
    shapes: [
      { sides: [5, 2053] },
      { sides: [16, 200] },
      { sides: [24, 5000] },
      { sides: [33, 700] },
      { sides: [48, 64] },
      { sides: [67, 1031] },
      { sides: [100, 600] },
      { sides: [128, 257] },
      { sides: [210, 530] },
      { sides: [521, 600], counts: [1, 2, 5, 10, 40] },
    ],
  },
  /** For the cpu backend, and for checking the reference. */
  small: {
    precision: 'float32',
    casesPerMatrix: 3,
    shapes: [{ sides: [7, 513] }, { sides: [24, 90] }, { sides: [40, 150] }],
  },
  /** Each new shape costs a GPU backend new shaders. */
  gpu: { precision: 'float32', casesPerMatrix: 1, shapes: [{ sides: [33, 513], counts: [2] }] },
} satisfies Record<string, Mode>;

export type ModeName = keyof typeof MODES;
