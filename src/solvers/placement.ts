// Where an iteration runs. Its products with G want the fastest engine, but the algebra on its block of vectors is many
// small steps, and on a backend each costs an op or a readback.
import type { Engine, Operand } from '../engine/engine.js';
import { HostEngine } from '../engine/host-engine.js';
import type { Operator } from '../sources/source.js';

/** All on the source's engine; products there and the block's algebra in float64; or all in float64, with G read back. */
export type Placement = 'engine' | 'split' | 'host';

export interface Engines {
  readonly products: Engine;
  readonly block: Engine;
}

export function enginesFor(engine: Engine, placement: Placement = 'engine'): Engines {
  const block = placement === 'engine' ? engine : new HostEngine(engine.task);
  return { products: placement === 'host' ? block : engine, block };
}

export async function moved(a: Operand, from: Engine, to: Engine): Promise<Operand> {
  return from === to ? a : to.upload(await from.download(a));
}

/** `apply`, which runs on the engine of the products, for vectors and images on that of the block. */
export function acrossEngines({ products, block }: Engines, apply: Operator): Operator {
  if (products === block) return apply;
  return (vectors) =>
    products.scope(async () => moved(await apply(await moved(vectors, block, products)), products, block));
}
