import type * as Plot from '@observablehq/plot';
import * as rule from '../data/options.js';
import { isRecord } from '../data/table.js';

/** Those of Plot's options that the layout computes with. */
const SIZE_RULES = {
  width: rule.positive,
  height: rule.positive,
  margin: rule.finite,
  marginTop: rule.finite,
  marginRight: rule.finite,
  marginBottom: rule.finite,
  marginLeft: rule.finite,
  marks: { expected: 'an array of marks', accepts: Array.isArray },
};

/** Checks the options that a plot reads itself. The rest are for Plot to judge. */
export function checkPlotOptions(options: object, own: Record<string, rule.Rule> = {}): void {
  const rules = { ...SIZE_RULES, ...own };
  const read = isRecord(options)
    ? Object.fromEntries(Object.entries(options).filter(([name]) => Object.hasOwn(rules, name)))
    : options;
  rule.checkOptions<object>(read, rules);
}

/** The user's options win, scale by scale and field by field. Their marks are drawn above ours. */
export function merged(ours: Plot.PlotOptions, theirs: Plot.PlotOptions): Plot.PlotOptions {
  const all: Record<string, unknown> = { ...ours };
  for (const [name, value] of Object.entries(theirs)) {
    const own = all[name];
    if (value === undefined) continue;
    if (name === 'marks') all.marks = [own, value];
    else all[name] = isRecord(own) && isRecord(value) ? merged(own, value) : value;
  }
  return all;
}

/** A count that may also be `Infinity`, for "all". */
export const countOrAll: rule.Rule = {
  expected: 'a whole number of 1 or more, or Infinity',
  accepts: (value) => value === Infinity || rule.positiveInteger.accepts(value),
};
