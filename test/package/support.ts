import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const CHECKOUT = join(import.meta.dirname, '../..');

const manifest = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));

/** The names under which users import the package: 'tfjs-pca', 'tfjs-pca/node' and so on. */
export const ENTRIES = Object.keys(manifest.exports)
  .filter((path) => path !== './package.json')
  .map((path) => manifest.name + path.slice(1));

export const FORMATS = ['module', 'commonjs'] as const;

/** Resolves to the command's standard output; rejects with all of its output if it fails. */
export function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  // `npm test` exports this checkout's ignore-scripts, which a user's project does not have, and a git hook
  // exports the checkout's repository.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_config_ignore_scripts|GIT_(DIR|WORK_TREE|INDEX_FILE))$/i.test(name),
  );
  const shell = process.platform === 'win32' && ['npm', 'npx'].includes(command);
  return new Promise((resolve, reject) => {
    execFile(command, args, { cwd, shell, env: Object.fromEntries(inherited) }, (error, stdout) =>
      error ? reject(new Error(error.message + stdout)) : resolve(stdout),
    );
  });
}

/**
 * Runs the body of an async function in a new Node process and resolves to what it returns. In it,
 * `await load(name)` imports or requires a package, as the format dictates.
 */
export async function evaluate(
  cwd: string,
  format: (typeof FORMATS)[number],
  body: string,
  flags: string[] = [],
) {
  const script = `
    const load = async (name) => ${format === 'module' ? 'import' : 'require'}(name);
    (async () => { ${body} })().then((result) => console.log(JSON.stringify(result)));`;
  const output = await run(cwd, process.execPath, ...flags, `--input-type=${format}`, '--eval', script);
  return JSON.parse(output.trim().split('\n').at(-1)!);
}
