import { cpSync, mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { CHECKOUT } from '../package/support.js';

const { scratch, built } = inject('packed');
export const SCOPE = 'node_modules/@tensorflow';

/** A project that has tfjs-core, only the named parts of tfjs besides, and not this package. */
export function bareProject(parts: string[]) {
  const project = mkdtempSync(join(scratch, 'project-'));
  mkdirSync(join(project, SCOPE), { recursive: true });
  for (const part of ['core', ...parts]) {
    symlinkSync(join(CHECKOUT, SCOPE, `tfjs-${part}`), join(project, SCOPE, `tfjs-${part}`), 'junction');
  }
  return project;
}

/** The same with the built package. */
export function projectWith(parts: string[]) {
  const project = bareProject(parts);
  // A copy, not a link: through a link it would find every package of the checkout.
  for (const path of ['package.json', 'dist']) {
    cpSync(join(built, path), join(project, 'node_modules/tfjs-pca', path), { recursive: true });
  }
  return project;
}
