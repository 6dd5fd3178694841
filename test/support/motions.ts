import answers from '../data/kabsch.json';
import { expectClose } from './expectations.js';
import { dot } from './planted.js';

/** SciPy's answers. */
export const KABSCH_CASES = answers as any[];

/** Each point turned, scaled, and shifted by the same amount along every axis. */
export const moved = (points: number[][], rotation: number[][], shift = 0, scale = 1) =>
  points.map((point) => rotation.map((row) => scale * dot(row, point) + shift));

export function expectMotion(found, wanted, tolerance: number) {
  expectClose(found.rotation, wanted.rotation, tolerance);
  expectClose(found.translation, wanted.translation, 20 * tolerance);
  expectClose([found.scale, found.rmsd], [wanted.scale, wanted.rmsd], 0, 10 * tolerance);
}
