export type Interval = [low: number, high: number];

/** The least and the greatest of the values that are finite. */
export function extentOf(...lists: Iterable<number>[]): Interval {
  let [low, high] = [Infinity, -Infinity];
  for (const list of lists) {
    for (const value of list) {
      if (!Number.isFinite(value)) continue;
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  return [low, high];
}

export const spanOf = ([low, high]: Interval) => high - low;

/** An interval with the same middle and another span. */
export function resized([low, high]: Interval, span: number): Interval {
  return [(low + high - span) / 2, (low + high + span) / 2];
}

export const clamp = (value: number, [low, high]: Interval) => Math.max(low, Math.min(high, value));
