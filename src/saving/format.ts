import { isRecord } from '../data/host-table.js';
import * as rule from '../data/options.js';
import { isVector } from '../data/table.js';
import { type Matrix, rowOf, zeros } from '../dense/matrix.js';
import { describe, PCAError, type PCAErrorCode } from '../errors.js';
import { MAX_MODEL_SIZE, MAX_SAVED_SIZE, requireAtMost } from '../limits.js';

const FORMAT = 'tfjs-pca';

/** Raised, with a migration and a fixture, whenever an older release could no longer read what is written. */
const FORMAT_VERSION = 1;

/** What `toJSON` gives: plain JSON data. */
export interface SavedModel {
  readonly format: typeof FORMAT;
  readonly version: number;
  readonly type: string;
  readonly [field: string]: unknown;
}

/** Leaves out fields that are `undefined`, as `JSON.stringify` would. */
export function savedModel(type: string, fields: Record<string, unknown>): SavedModel {
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return { format: FORMAT, version: FORMAT_VERSION, type, ...Object.fromEntries(present) };
}

export function requireSaveable(numbers: number, advice = 'Keep fewer components, with truncate.'): void {
  requireAtMost(
    numbers,
    MAX_SAVED_SIZE,
    'The count of numbers to save',
    `No string can hold them. ${advice}`,
  );
}

/** Checked access to the fields of an object that came from outside. Errors name the field. */
export class Fields {
  constructor(
    private readonly source: Readonly<Record<string, unknown>>,
    private readonly code: PCAErrorCode = 'INVALID_MODEL',
  ) {}

  /** Takes an object, or its JSON text. */
  static parse(json: unknown): Fields {
    if (json instanceof Fields) return json;
    let parsed = json;
    try {
      // Trimming also drops a byte-order mark.
      if (typeof json === 'string') parsed = JSON.parse(json.trim());
    } catch (cause) {
      throw new PCAError('INVALID_MODEL', `The text is not JSON, or was cut short: ${String(cause)}`, {
        cause,
      });
    }
    if (isRecord(parsed)) return new Fields(parsed);
    throw new PCAError('INVALID_MODEL', `A saved model is an object, but got ${describe(parsed)}.`);
  }

  /** Checks the header and gives the type. */
  type(...types: string[]): string {
    this.value('format', rule.oneOf(FORMAT));
    const version = this.value<number>('version', rule.positiveInteger);
    if (version > FORMAT_VERSION) {
      throw this.error(
        `version is ${version}, but this release reads up to ${FORMAT_VERSION}. Upgrade tfjs-pca.`,
      );
    }
    return this.value('type', rule.oneOf(...types));
  }

  has(name: string): boolean {
    return this.source[name] !== undefined && this.source[name] !== null;
  }

  value<T>(name: string, check: rule.Rule): T {
    const value = this.source[name];
    if (check.accepts(value)) return value as T;
    throw this.error(`${name} must be ${check.expected}, but is ${describe(value)}.`);
  }

  optional<T>(name: string, check: rule.Rule): T | undefined {
    return this.has(name) ? this.value<T>(name, check) : undefined;
  }

  /** Without a size, any length from 1 up will do. */
  vector(name: string, size?: number, check?: rule.Rule): Float64Array {
    return rule.readVector(name, this.source[name], size ?? this.list(name).length, check, this.code);
  }

  optionalVector(name: string, size: number, check?: rule.Rule): Float64Array | undefined {
    return this.has(name) ? this.vector(name, size, check) : undefined;
  }

  /** Sizes that are not given are taken from the field. */
  matrix(name: string, rows?: number, columns?: number): Matrix {
    const list = rows === 0 ? this.value<unknown[]>(name, rule.vector) : this.list(name);
    if (rows !== undefined && list.length !== rows)
      throw this.error(`${name} must have ${rows} rows, but has ${list.length}.`);
    const width = columns ?? ((isVector(list[0]) && list[0].length) || 1);
    requireAtMost(list.length * width, MAX_MODEL_SIZE, `The size of ${name}`, 'Keep fewer rows.');
    const read = (i: number) => rule.readVector(`${name}[${i}]`, list[i], width, rule.finite, this.code);
    // A short row throws here, before its declared size is allocated.
    for (let i = 0; i < list.length; i++) if ((list[i] as unknown[] | null)?.length !== width) read(i);
    const matrix = zeros(list.length, width);
    for (let i = 0; i < matrix.rows; i++) rowOf(matrix, i).set(read(i));
    return matrix;
  }

  list(name: string): ArrayLike<unknown> {
    return this.value(name, {
      expected: 'an array that is not empty',
      accepts: (value) => isVector(value) && value.length > 0,
    });
  }

  nested(name: string): Fields {
    return new Fields(this.value(name, { expected: 'an object', accepts: isRecord }), this.code);
  }

  featureNames(size: number): string[] | undefined {
    return this.optional<string[]>('featureNames', {
      expected: `an array of ${size} different strings`,
      accepts: (names) =>
        Array.isArray(names) &&
        names.length === size &&
        new Set(names.filter((name) => typeof name === 'string')).size === size,
    })?.slice();
  }

  error(message: string): PCAError {
    return new PCAError(this.code, message);
  }
}
