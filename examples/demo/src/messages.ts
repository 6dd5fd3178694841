// The library's messages speak to a programmer, of options. These name the page's controls.
import { PCAError, type PCAErrorCode } from 'tfjs-pca';

const BACKEND_FAILED = 'The backend stopped working. Choose another backend, or reload the page.';

const MESSAGES: Partial<Record<PCAErrorCode, string>> = {
  NOT_CONVERGED:
    'The data does not determine so many components. Lower k or, if cells are missing, drop or fill them.',
  PRECISION_LOSS:
    'This backend is not precise enough for the smallest components. Lower k, scale the columns, or choose another backend.',
  OUT_OF_RANGE:
    'The numbers are too large or too small to compute with. Scale the columns, or change their units in the file.',
  TOO_LARGE: 'This is too large for the page. Lower k, choose another backend, or pick a smaller file.',
  NO_BACKEND: BACKEND_FAILED,
  BACKEND_FAILURE: BACKEND_FAILED,
};

export function explain(error: unknown): string {
  if (!(error instanceof PCAError)) return error instanceof Error ? error.message : String(error);
  return (
    MESSAGES[error.code] ??
    'This table cannot be fitted as it is. Check the roles of its columns, or lower k.'
  );
}
