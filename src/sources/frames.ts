// Shifts and units that bring the columns near 0 and 1 without costing digits.
import type { Frame } from '../data/frame.js';
import { vectorOf } from '../dense/vector.js';
import type { Engine } from '../engine/engine.js';

/** A guessed shift need not be nearer than this share of the spread. */
const GUESS_SLACK = 1 / 16;

/** A guessed shift with as few digits as will do. Whole numbers, such as pixels, then multiply and add without rounding. */
export function roundedGuess(shift: Float64Array, spread: Float64Array): Float64Array {
  return shift.map((value, j) => {
    const step = 2 ** Math.floor(Math.log2(GUESS_SLACK * spread[j]));
    return Math.abs(value / step) < Infinity ? Math.round(value / step) * step : value;
  });
}

/** The shift in one float32, in each column where that moves it by less than `slack` spreads. A second costs another subtraction. */
export function shortenedShift(
  { profile }: Engine,
  shift: Float64Array,
  spread: Float64Array,
  slack: number,
): Float64Array {
  if (profile.precision === 'float64') return shift;
  return shift.map((value, j) =>
    Math.abs(value - Math.fround(value)) < slack * spread[j] ? Math.fround(value) : value,
  );
}

/** Powers of two, which cost no digits, that bring magnitudes near 1. All are 1 if all are within `slack` of it. */
export function factorsFor(magnitudes: Float64Array, slack = 2 ** 24): Float64Array {
  const isOrdinary = magnitudes.every((value) => value === 0 || (value > 1 / slack && value < slack));
  return vectorOf(magnitudes.length, (j) =>
    isOrdinary || magnitudes[j] === 0 ? 1 : 2 ** -Math.max(-1020, Math.round(Math.log2(magnitudes[j]))),
  );
}

/** A frame without the steps that would change nothing. */
export function frameOf(shift: Float64Array, factor: Float64Array): Frame {
  return {
    shift: shift.some((value) => value !== 0) ? shift : undefined,
    factor: factor.some((value) => value !== 1) ? factor : undefined,
  };
}
