// The accuracy promise, and what a fit aims for within it.
import { vectorOf } from '../dense/vector.js';
import type { Precision } from '../engine/choose-engine.js';

/** A variance λ errs by at most `relative`·λ + `floor`·λ₁, and its vector by (`angle`·λ + `floor`·λ₁) / gap. */
export const PROMISE = {
  auto: { relative: 1e-4, floor: 1e-12, angle: 1e-3 },
  float32: { relative: 1e-4, floor: 1e-9, angle: 1e-3 },
  float64: { relative: 1e-9, floor: 1e-20, angle: 1e-3 },
} as const;

/** Float32 arithmetic can turn a unit vector by this much more. */
export const FLOAT32_ANGLE = 2e-6;

/** Vectors from float32 are held to this error of orthonormality. Equal entries round alike, and can add up to more. */
export const LARGEST_DEFECT = 4e-6;

/** Components that tie, or are null, are promised only to lie within this angle of their common span. */
export const TIED_ANGLE = 1e-5;

/** Whitened scores have the identity as covariance to this. */
export const WHITENING_ERROR = 1e-3;

/** A cumulative ratio ties with a share when it is this close to it, relative to what the share leaves out. */
export const NEAR_TIE = 1e-4;

/** A variance λ may err by `relative`·λ + `floor`, where both are shares of the total. */
export interface Tolerance {
  readonly relative: number;
  readonly floor: number;
}

/** What the user asked for, as far as accuracy depends on it. */
export interface Demands {
  readonly precision: Precision;
  /** Whether small variances will be divided by, and so must be right to their own size. */
  readonly whiten: boolean;
  /** The share of the variance that decides the count, if one does. */
  readonly share?: number;
  /** The iteration's largest residual, relative to the variance. It replaces the promise. */
  readonly tolerance?: number;
}

/** The tolerance for any largest share: what a fit tries for, and what it settles for. */
export interface Tolerances {
  /** Whether that is all the digits of float64. */
  readonly isExact: boolean;
  aim(largest: number): Tolerance;
  required(largest: number): Tolerance;
}

/**
 * The aim is the promise with a lower floor, where users need more than it gives. One huge column, such as a timestamp,
 * must not excuse the loss of all the others, so the floor goes by the median column. What a share leaves out must be
 * right in its sum. Whitening has no floor. Only explicit float32, which has no fallback, settles for the promise.
 */
export function tolerancesFor(
  { precision, whiten, share = 0 }: Demands,
  isExact: boolean,
  columnShares: Float64Array,
  spentShare = 0,
): Tolerances {
  const { relative: whole, floor } = PROMISE[isExact ? 'float64' : precision];
  const relative = isExact ? whole : (1 - spentShare) * whole;
  const size = columnShares.length;
  const lowered =
    isExact || whiten
      ? 0
      : Math.min(floor * size * medianOfVarying(columnShares), (relative * (1 - share)) / size);
  const promised = (largest: number) => ({ relative, floor: floor * largest });
  const aim = (largest: number) => ({ relative, floor: Math.min(floor * largest, lowered) });
  return { isExact, aim, required: precision === 'float32' && !isExact ? promised : aim };
}

/** A median of so many columns, evenly spaced, is near enough. */
const MEDIAN_SAMPLE = 1024;

function medianOfVarying(shares: Float64Array): number {
  const step = Math.ceil(shares.length / MEDIAN_SAMPLE);
  const sample = vectorOf(Math.floor(shares.length / step), (i) => shares[i * step]).filter(
    (share) => share > 0,
  );
  return sample.sort()[sample.length >> 1] ?? 0;
}
