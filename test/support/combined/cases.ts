// From a mode and a seed to a matrix, and to the way in which it is fitted.
import type { PCAOptions } from 'tfjs-pca';
import { BASES } from './bases.js';
import type { InputKind, Sample } from './inputs.js';
import type { Mode, Shape } from './modes.js';
import { randomFor } from './random.js';
import { type Draft, TRAITS } from './traits.js';

const SHARES = [0.5, 0.8, 0.95, 0.99, 0.999, 0.99999, 0.9999999];

export interface Drawn extends Sample {
  readonly allowed: Shape;
  readonly description: string;
}

/** A base with up to three traits, and the options that change its true components. */
export function drawMatrix({ shapes }: Mode, seed: number): Drawn {
  const random = randomFor(seed, 0);
  const allowed = random.pick(shapes);
  const [short, long] = allowed.sides;
  const [n, d] = allowed.only === 'wide tensors' || random.chance(0.45) ? [short, long] : [long, short];
  const isFloat32 = allowed.only !== undefined || random.chance(0.4);
  const [center, scale] = [random.chance(0.88), random.chance(0.2)];

  const base = random.pick(Object.keys(BASES));
  const data = new Float64Array(n * d);
  const parts = [`${base} ${BASES[base]({ data, n, d }, random) ?? ''}`.trim()];
  let squares = 0;
  for (let i = 0; i < data.length; i++) squares += data[i] ** 2;
  const draft: Draft = { data, n, d, isFloat32, unit: Math.sqrt(squares / data.length) };

  const chosen = new Set<string>();
  for (const count = random.pick([0, 1, 1, 2, 2, 3]); chosen.size < count;) {
    chosen.add(random.pick(Object.keys(TRAITS)));
  }
  for (const name in TRAITS) if (chosen.has(name)) parts.push(TRAITS[name](draft, random));
  return {
    data: isFloat32 ? new Float32Array(data) : data,
    shape: [n, d],
    options: { center, scale, weights: draft.weights },
    allowed,
    description: `${n} × ${d} ${isFloat32 ? 'float32' : 'float64'}, ${parts.join('; ')}`,
  };
}

/** The kind of input, and the options that leave the true components as they are. */
export function drawFit({ precision }: Mode, { data, shape: [n, d], allowed }: Drawn, seed: number) {
  const { below, chance, pick } = randomFor(seed, 1);
  const most = Math.min(n, d);
  const few = () => Math.min(most, pick([1, 2, 3, 5, 10, 20]));
  const nComponents = pick(
    allowed.counts ?? [few(), few(), few(), few(), pick(SHARES), pick(SHARES), Math.ceil(most / 3), most],
  );
  const plain: InputKind = n > d && chance(0.15) ? 'batches' : pick(['flat', 'flat', 'rows']);
  const kind: InputKind = allowed.only || (data instanceof Float32Array && chance(0.4)) ? 'tensor' : plain;
  // 'svd' is slow on large data, and a source that is read once refuses it in float32.
  const allowsSvd = n * d < 1e5 && kind !== 'batches';
  const solver = chance(0.85) ? 'auto' : pick(['eig', 'qr', allowsSvd ? 'svd' : 'qr'] as const);
  const options: PCAOptions = { nComponents, whiten: chance(0.3), solver, precision, seed: below(1000) };
  return { kind, options };
}
