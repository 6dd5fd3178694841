import * as rule from '../data/options.js';

/** What NaN, `null` and `undefined` mean. */
export type Missing = 'error' | 'drop' | 'mean' | 'estimate';

/** The choices that need only one row at a time. */
export type MissingByRow = Extract<Missing, 'error' | 'drop'>;

export const MISSING = rule.oneOf('error', 'drop', 'mean', 'estimate');

export const MISSING_BY_ROW: rule.Rule = {
  ...rule.oneOf('error', 'drop'),
  expected: "'error' or 'drop' here, since only PCA.fit of a whole matrix fills cells",
};

/** A model holds nothing for the default, and so saves nothing. */
export function unlessError<Method extends Missing>(missing?: Method): Exclude<Method, 'error'> | undefined {
  return missing === 'error' ? undefined : (missing as Exclude<Method, 'error'>);
}
