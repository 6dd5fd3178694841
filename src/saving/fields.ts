import { type Features, sizeOf } from '../data/features.js';
import * as rule from '../data/options.js';
import { isRecord, isVector } from '../data/table.js';
import { type Matrix, zeros } from '../dense/matrix.js';
import { dotRows } from '../dense/vector-products.js';
import { toArray } from '../dense/vector.js';
import { describe, PCAError, type PCAErrorCode } from '../errors.js';
import { FORMAT, FORMAT_VERSION } from './format.js';

/** Checked access to the fields of an object that came from outside. Errors name the field. */
export class Fields {
  constructor(
    readonly source: Readonly<Record<string, unknown>>,
    readonly code: PCAErrorCode = 'INVALID_MODEL',
  ) {}

  /** Takes an object, or its JSON text. */
  static parse(json: unknown): Fields {
    if (json instanceof Fields) return json;
    let parsed = json;
    try {
      // Trimming also drops a byte-order mark.
      if (typeof json === 'string') parsed = JSON.parse(json.trim());
    } catch (cause) {
      throw new PCAError('INVALID_MODEL', `The text is not JSON, or was cut short: ${cause}`);
    }
    if (isRecord(parsed)) return new Fields(parsed);
    throw new PCAError('INVALID_MODEL', `A saved model must be an object, but is ${describe(parsed)}.`);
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
    return this.source[name] != null;
  }

  value<T>(name: string, check: rule.Rule): T {
    const value = this.source[name];
    if (check.accepts(value)) return value as T;
    throw this.error(`${name} must be ${check.expected}, but is ${describe(value)}.`);
  }

  optional<T>(name: string, check: rule.Rule): T | undefined {
    return this.has(name) ? this.value<T>(name, check) : undefined;
  }

  vector(name: string, size: number, check?: rule.Rule): Float64Array {
    return rule.readVector(name, this.source[name], size, check, this.code);
  }

  rows(name: string, count: number): unknown[] {
    const accepts = (value: unknown) => Array.isArray(value) && value.length === count;
    return [...this.value<unknown[]>(name, { expected: `an array of length ${count}`, accepts })];
  }

  matrix(name: string, rows: number, columns: number): Matrix {
    const stored = this.source[name] as Matrix | undefined;
    if (
      stored?.rows === rows &&
      stored.columns === columns &&
      stored.data?.byteLength === 8 * rows * columns
    ) {
      // One product shows any entry that is not finite. It also has the engine compile the loop that a first query runs.
      if (dotRows(toArray(new Float64Array(columns).fill(0.1)), stored).every(Number.isFinite)) return stored;
    }
    // A short row throws here, before its declared size is allocated.
    const read = this.rows(name, rows).map((row, i) =>
      rule.readVector(`${name}[${i}]`, row, columns, rule.finite, this.code),
    );
    const matrix = zeros(rows, columns);
    read.forEach((row, i) => matrix.data.set(row, i * columns));
    return matrix;
  }

  features(size: number): Features {
    const ofSize = <T>(name: string, check: rule.Rule, count: (list: T[]) => number) =>
      this.optional<T[]>(name, {
        expected: `${check.expected} for ${size} columns`,
        accepts: (value) => check.accepts(value) && count(value as T[]) === size,
      })?.slice();
    return {
      featureNames: ofSize<string>('featureNames', rule.names, ({ length }) => length),
      sampleShape: ofSize('sampleShape', rule.shape, sizeOf),
    };
  }

  error(message: string): PCAError {
    return new PCAError(this.code, message);
  }
}

/** Names a field in whatever error comes of reading it. */
export function within<T>(fields: Fields, name: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw cause instanceof PCAError ? fields.error(`In ${name}: ${cause.message}`) : cause;
  }
}

export function optionalVector(
  fields: Fields,
  name: string,
  size: number,
  check?: rule.Rule,
): Float64Array | undefined {
  return fields.has(name) ? fields.vector(name, size, check) : undefined;
}

export function listIn(fields: Fields, name: string): ArrayLike<unknown> {
  return fields.value(name, {
    expected: 'an array that is not empty',
    accepts: (value) => isVector(value) && value.length > 0,
  });
}
