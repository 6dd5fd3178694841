// Runs each numbered example in a process of its own, and fails if any does.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const examples = readdirSync(join(root, 'examples')).filter((name) => /^\d+-.+\.ts$/.test(name));

const failed: string[] = [];
for (const name of examples.sort((a, b) => parseInt(a) - parseInt(b))) {
  console.log(`\n== ${name}`);
  const args = ['--import', 'tsx', `examples/${name}`];
  if (spawnSync(process.execPath, args, { cwd: root, stdio: 'inherit' }).status !== 0) failed.push(name);
}

if (failed.length > 0) {
  console.error(`\nFailed: ${failed.join(', ')}`);
  process.exitCode = 1;
}
