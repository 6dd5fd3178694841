import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

// The package named `typescript` is version 6, for typescript-eslint; see docs/contributing.md.
const TSC = fileURLToPath(new URL('bin/tsc', import.meta.resolve('@typescript/native/package.json')));

/** Runs the TypeScript compiler, and throws if it reports an error. */
export function tsc(...args: string[]): void {
  execFileSync(process.execPath, [TSC, ...args], { stdio: 'inherit' });
}
