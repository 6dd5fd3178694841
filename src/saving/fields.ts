import { type Features, sizeOf } from '../data/features.js';
import { plainRows } from '../data/forms.js';
import * as rule from '../data/options.js';
import { isRecord, isVector } from '../data/table.js';
import { type Matrix, rowOf, zeros } from '../dense/matrix.js';
import { describe, PCAError, type PCAErrorCode } from '../errors.js';
import { MAX_MODEL_SIZE, requireAtMost } from '../limits.js';
import { FORMAT, FORMAT_VERSION } from './format.js';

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

  /** Takes rows or `{ data, shape }`. Sizes that are not given are taken from the field. */
  matrix(name: string, rows?: number, columns?: number): Matrix {
    const list = isRecord(this.source[name])
      ? this.rowsOf(name, rows === 0)
      : rows === 0
        ? this.value<unknown[]>(name, rule.vector)
        : this.list(name);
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

  private rowsOf(name: string, mayBeEmpty: boolean): ArrayLike<unknown>[] {
    const { leading, columns, featureNames, data, row } = this.within(name, () =>
      plainRows(this.source[name], {}, describe),
    );
    if (leading.length !== 1 || featureNames || columns === 0 || (leading[0] === 0 && !mayBeEmpty))
      throw this.error(`${name} must be a matrix.`);
    requireAtMost(leading[0] * columns, MAX_MODEL_SIZE, `The size of ${name}`, 'Keep fewer rows.');
    return Array.from(
      { length: leading[0] },
      (_, i) => data?.subarray(i * columns, (i + 1) * columns) ?? Array.from(row(i, 0, columns)),
    );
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

  features(size: number): Features {
    const featureNames = this.optional<string[]>('featureNames', rule.names)?.slice();
    const sampleShape = this.optional<number[]>('sampleShape', rule.shape)?.slice();
    if (featureNames && featureNames.length !== size)
      throw this.error(`featureNames must have ${size} values, but has ${featureNames.length}.`);
    if (sampleShape && sizeOf(sampleShape) !== size)
      throw this.error(`sampleShape must have ${size} values, but has ${sizeOf(sampleShape)}.`);
    return { featureNames, sampleShape };
  }

  /** Names the field in whatever error comes of reading it. */
  within<T>(name: string, read: () => T): T {
    try {
      return read();
    } catch (cause) {
      throw cause instanceof PCAError ? this.error(`In ${name}: ${cause.message}`) : cause;
    }
  }

  error(message: string): PCAError {
    return new PCAError(this.code, message);
  }
}
