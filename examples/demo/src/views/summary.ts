import type { Validation } from 'tfjs-pca';
import type { Analysis } from '../analysis.js';
import { byId, create, showMessage, type Tone } from '../dom.js';
import { formatDuration, formatShare } from '../format.js';

export const showVerdict = (text: string, tone: Tone) => showMessage(byId('verdict'), text, tone);

export function showSummary({ pca, milliseconds }: Analysis): void {
  const facts = {
    'Ran on': pca.info.backend,
    Precision: pca.info.precision,
    Solver: pca.info.solver,
    Time: formatDuration(milliseconds),
    'Variance kept': formatShare(pca.cumulativeVarianceRatio[pca.nComponents - 1]),
  };
  byId('info').replaceChildren(
    ...Object.entries(facts).map(([name, value]) =>
      create('div', {}, create('dt', {}, name), create('dd', {}, value)),
    ),
  );
  showVerdict('Validate repeats the fit in float64, and compares the two.', 'hint');
}

export function showValidation({ ok, varianceError, subspaceAngle, orthogonalityError }: Validation): void {
  showVerdict(
    `${ok ? 'Agrees with' : 'Differs from'} a float64 fit on the CPU. ` +
      `Variance error ${varianceError.toExponential(1)}, subspace angle ${subspaceAngle.toExponential(1)} rad, ` +
      `orthogonality error ${orthogonalityError.toExponential(1)}.`,
    ok ? 'passed' : 'error',
  );
}
