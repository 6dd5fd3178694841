import { biplot } from 'tfjs-pca/plot';
import type { Analysis } from '../analysis.js';
import { create } from '../dom.js';

const ARROWS = 6;

export function scoresView({ pca, table }: Analysis, width: number): Element {
  if (pca.nComponents < 2) return create('p', { className: 'hint' }, 'This plot needs k of 2 or more.');
  return biplot(pca, table.rows, { width, color: table.label?.values, arrows: ARROWS });
}
