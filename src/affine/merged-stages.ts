// What passes between stages is rounded to float32. Where a whitening would magnify that, the stages are joined beforehand,
// in float64, into one split product.
import { rowOf, rowVector, scaled } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { finish } from '../dense/work.js';
import { lazy } from '../lazy.js';
import { applyStages } from './on-host.js';
import { needsSplitProduct } from './split-product.js';
import { type Stage, stageOf } from './stage.js';

/** The widest stage whose diagonal is merged with its factors. The square matrix takes 16 MiB for each slice. */
const WIDEST_MERGED = 2048;

/** The same map, in stages that stay accurate in float32. */
export function mergedForFloat32(stages: readonly Stage[]): Stage[] {
  return withScalingMerged(withRotationMerged(stages.map(withDiagonalMerged)), needsSplitProduct);
}

/**
 * A diagonal cancels against the factors along each large component, so a split product must have them all in one matrix.
 * A stage too wide for that keeps its plain products.
 */
function withDiagonalMerged(stage: Stage): Stage {
  const { inputs, factors, diagonal } = stage;
  if (!diagonal || !needsSplitProduct(stage)) return stage;
  if (inputs > WIDEST_MERGED) return { ...stage, whitens: false };
  const merged = finish(multiply(factors[0], factors[1]));
  diagonal.forEach((gain, j) => (rowOf(merged, j)[j] += gain));
  return { ...stage, factors: [merged], diagonal: undefined };
}

/** Moves a scaling of the columns into the product that follows it, where that stage `takesScaling`. */
export function withScalingMerged(
  stages: readonly Stage[],
  takesScaling: (stage: Stage) => boolean,
): Stage[] {
  const merged: Stage[] = [];
  for (const stage of stages) {
    const before = merged.at(-1);
    const gains = before?.factors.length === 0 && !before.offset ? before.diagonal : undefined;
    if (!gains || gains.includes(0) || !takesScaling(stage)) {
      merged.push(stage);
      continue;
    }
    const [first, ...rest] = stage.factors;
    merged[merged.length - 1] = {
      ...stage,
      shift: gains.map((gain, j) => (before!.shift?.[j] ?? 0) + (stage.shift?.[j] ?? 0) / gain),
      spread: lazy(() => stage.spread!().map((spread, j) => spread / Math.abs(gains[j]))),
      factors: [scaled(first, gains), ...rest],
    };
  }
  return merged;
}

/** Joins a rotation or projection to a whitening or standardizing that follows it, if together they need a split product. */
function withRotationMerged(stages: readonly Stage[]): Stage[] {
  const merged: Stage[] = [];
  for (const stage of stages) {
    const before = merged.at(-1);
    const joined = before && joinedStages(before, stage);
    if (joined) merged.splice(-1, 1, ...joined);
    else merged.push(stage);
  }
  return merged;
}

function joinedStages(before: Stage, stage: Stage): Stage[] | undefined {
  const {
    inputs,
    shift,
    factors: [first, ...rest],
    diagonal,
    offset,
  } = stage;
  const givesUnitSpread = first ? stage.whitens && !diagonal : stage.spread;
  if (!givesUnitSpread || offset || !before.spread || before.diagonal || before.factors.length !== 1)
    return undefined;
  const weights = first
    ? finish(multiply(before.factors[0], first))
    : scaled(before.factors[0], undefined, diagonal);
  const product = stageOf({ shift: before.shift, spread: before.spread, whitens: true, factors: [weights] });
  if (!needsSplitProduct(product)) return undefined;
  // A split product has no offset, so where the first stage's origin goes is added by the next.
  const origin = rowVector(before.offset?.slice() ?? new Float64Array(inputs));
  const { data } = applyStages(origin, [stageOf({ shift, diagonal, factors: first ? [first] : [] })]);
  return [
    product,
    stageOf({
      shift: data.map((value) => -value),
      factors: rest,
      diagonal: rest.length > 0 ? undefined : data.map(() => 1),
    }),
  ];
}
