// What counts as a breach or a refusal in a sweep, and the running record of both.
import * as tf from '@tensorflow/tfjs-core';

/** Errors as multiples of their bounds, by name. */
export type Ratios = Record<string, number>;

/** Ends a fit that is taken to hang. Software shaders compile slowly, so a GPU backend gets longer. */
export const caseSignal = () => AbortSignal.timeout(tf.getBackend()?.startsWith('web') ? 120_000 : 30_000);

/** Only explicit float32 may refuse. Any other error, a time-out included, is a breach. */
export const isRefusal = (error: unknown, precision?: string) =>
  precision === 'float32' && (error as { code?: string }).code === 'PRECISION_LOSS';

export class Tally {
  cases = 0;
  refused = 0;
  /** One line for each case that broke a bound. */
  readonly breaches: string[] = [];
  private readonly worst: Ratios = {};

  /** Records a case, which has no ratios if it was refused. The worst ratios are kept for each `group`. */
  add(ratios: Ratios | undefined, group: string, description: string) {
    this.cases++;
    if (!ratios) this.refused++;
    const entries = Object.entries(ratios ?? {});
    for (const [name, ratio] of entries) {
      const key = `${group} ${name}`;
      this.worst[key] = Math.max(this.worst[key] ?? 0, ratio);
    }
    const broken = entries.filter(([, ratio]) => !(ratio <= 1));
    if (broken.length > 0) this.breaches.push(`${listRatios(broken)}: ${description}`);
  }

  toString() {
    const counts = `${this.cases} cases, ${this.refused} refused, ${this.breaches.length} in breach`;
    return `${counts}. Worst: ${listRatios(Object.entries(this.worst).sort())}`;
  }
}

const listRatios = (entries: [string, number][]) =>
  entries.map(([name, ratio]) => `${name} ${Number(ratio.toPrecision(3))}`).join(', ');
