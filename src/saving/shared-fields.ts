// Fields that several kinds of model have.
import * as rule from '../data/options.js';
import { isRecord } from '../data/table.js';
import type { FitInfo } from '../fit/finish.js';
import { Fields } from './fields.js';

export function readWidth(fields: Fields): number {
  return fields.value('nFeatures', rule.positiveInteger);
}

/** No scale is saved as `false`, so that a field that went missing is not taken for it. */
export function readScale(fields: Fields, size: number): Float64Array | undefined {
  return fields.source.scale === false ? undefined : fields.vector('scale', size, rule.positive);
}

export const text: rule.Rule = { expected: 'a string', accepts: (value) => typeof value === 'string' };

function infoOf(fields: Fields): Fields {
  return new Fields(fields.value('info', { expected: 'an object', accepts: isRecord }));
}

export function readEngineInfo(fields: Fields): Pick<FitInfo, 'backend' | 'precision'> {
  const info = infoOf(fields);
  return {
    backend: info.value('backend', text),
    precision: info.value('precision', rule.oneOf('float32', 'float64')),
  };
}

export function readInfo(fields: Fields): FitInfo {
  const info = infoOf(fields);
  return {
    ...readEngineInfo(fields),
    solver: info.value('solver', rule.oneOf('eig', 'svd', 'qr', 'none')),
    iterations: info.value('iterations', rule.nonNegative),
  };
}

/** For a model that can only drop incomplete rows. */
export function readDrop(fields: Fields): 'drop' | undefined {
  return fields.optional('missing', rule.oneOf('drop'));
}

export function wholeNumber(least: number, most: number): rule.Rule {
  return rule.number(
    `a whole number from ${least} to ${most}`,
    (n) => Number.isInteger(n) && n >= least && n <= most,
  );
}
