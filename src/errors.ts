/** The stable reason of a {@link PCAError}. */
export type PCAErrorCode =
  | 'INVALID_INPUT'
  | 'INVALID_SHAPE'
  | 'INVALID_OPTION'
  | 'INVALID_MODEL'
  | 'NON_FINITE'
  | 'OUT_OF_RANGE'
  | 'TOO_LARGE'
  | 'NOT_CONVERGED'
  | 'PRECISION_LOSS'
  | 'SINGULAR'
  | 'NO_BACKEND'
  | 'BACKEND_FAILURE'
  | 'DISPOSED'
  | 'ABORTED';

/** Every failure of this library. Branch on `code`; the message is for people. */
export class PCAError extends Error {
  override readonly name = 'PCAError';

  constructor(
    readonly code: PCAErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A short rendering of any value, for messages. */
export function describe(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return `an array of length ${value.length}`;
  if (typeof value === 'object' && value !== null)
    return `an object (${value.constructor?.name || 'Object'})`;
  return String(value);
}
