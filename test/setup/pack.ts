// Builds and packs a copy of the working tree, so that tests neither read nor disturb the checkout's dist/.
import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import type { TestProject } from 'vitest/node';
import { CHECKOUT, run } from '../package/support.js';

declare module 'vitest' {
  interface ProvidedContext {
    packed: {
      /** A temporary folder outside the checkout, removed after the tests. */
      scratch: string;
      /** The copy of the working tree, with its dist/. */
      built: string;
      tarball: string;
    };
  }
}

const NOT_COPIED = ['.git', '.cache', 'dist', 'node_modules'];

export default async function setup(project: TestProject) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'tfjs-pca-')));
  const cleanUp = () => rmSync(scratch, { recursive: true, force: true });
  try {
    const built = join(scratch, 'built');
    cpSync(CHECKOUT, built, {
      recursive: true,
      filter: (path) => !NOT_COPIED.includes(relative(CHECKOUT, path)),
    });
    symlinkSync(join(CHECKOUT, 'node_modules'), join(built, 'node_modules'), 'junction');
    await run(built, 'npm', 'run', 'build');
    const [{ filename }] = JSON.parse(
      await run(built, 'npm', 'pack', '--json', '--pack-destination', scratch),
    );
    project.provide('packed', { scratch, built, tarball: join(scratch, filename) });
  } catch (error) {
    cleanUp();
    throw error;
  }
  return cleanUp;
}
