import { describe, PCAError, type PCAErrorCode } from '../errors.js';
import { isShape } from './features.js';
import { isRecord, isVector } from './table.js';

/** What an option may hold, in words and as a test. */
export interface Rule {
  readonly expected: string;
  accepts(value: unknown): boolean;
}

export type Rules<Options> = { readonly [Name in keyof Options]-?: Rule };

export const boolean: Rule = { expected: 'true or false', accepts: (value) => typeof value === 'boolean' };

export const vector: Rule = { expected: 'an array of numbers', accepts: isVector };

export const matrix: Rule = {
  expected: 'an array of rows, or { data, shape }',
  accepts: (value) => isVector(value) || isRecord(value),
};

export function number(expected: string, test: (value: number) => boolean): Rule {
  return { expected, accepts: (value) => Number.isFinite(value) && test(value as number) };
}

export const positiveInteger = number('a whole number of 1 or more', (n) => Number.isInteger(n) && n >= 1);

export const nonNegative = number('a number of 0 or more', (value) => value >= 0);

export const fraction = /* @__PURE__ */ number(
  'a number strictly between 0 and 1',
  (value) => value > 0 && value < 1,
);

export const names: Rule = {
  expected: 'an array of different strings',
  accepts: (value) =>
    Array.isArray(value) &&
    value.length > 0 &&
    new Set(value.filter((name) => typeof name === 'string')).size === value.length,
};

export const shape: Rule = {
  expected: 'an array of sizes',
  accepts: (value) => isShape(value) && [...value].every(Boolean),
};

export function oneOf(...choices: string[]): Rule {
  return {
    expected: choices.map((choice) => `'${choice}'`).join(' or '),
    accepts: (value) => choices.includes(value as string),
  };
}

export function either(...rules: Rule[]): Rule {
  return {
    expected: rules.map((rule) => rule.expected).join(', or '),
    accepts: (value) => rules.some((rule) => rule.accepts(value)),
  };
}

/** Refuses unknown options and bad values. An option set to `undefined` counts as left out. */
export function checkOptions<Options extends object>(options: Options, rules: Rules<Options>): void {
  if (!isRecord(options)) {
    throw new PCAError('INVALID_OPTION', `Options must be an object, but got ${describe(options)}.`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(rules, name)) {
      const known = Object.keys(rules).join(', ');
      throw new PCAError('INVALID_OPTION', `Unknown option ${describe(name)}. The options are: ${known}.`);
    }
    const rule = rules[name as keyof Options];
    if (value !== undefined && !rule.accepts(value)) {
      throw new PCAError('INVALID_OPTION', `${name} must be ${rule.expected}, but is ${describe(value)}.`);
    }
  }
}

export const finite = number('a finite number', () => true);

export const positive = number('a number above 0', (value) => value > 0);

/** A checked float64 copy of an option or field that holds one number for each row or column. */
export function readVector(
  name: string,
  value: unknown,
  size: number,
  rule: Rule = finite,
  code: PCAErrorCode = 'INVALID_OPTION',
): Float64Array {
  if (!isVector(value) || value.length !== size) {
    const found = isVector(value) ? `has ${value.length}` : `is ${describe(value)}`;
    throw new PCAError(code, `${name} must be an array of ${size} numbers, but ${found}.`);
  }
  const copy = new Float64Array(size);
  for (let i = 0; i < size; i++) {
    const entry = value[i];
    if (!rule.accepts(entry)) {
      throw new PCAError(code, `${name}[${i}] must be ${rule.expected}, but is ${describe(entry)}.`);
    }
    // Adding 0 turns −0, which JSON cannot hold, into 0.
    copy[i] = (entry as number) + 0;
  }
  return copy;
}
