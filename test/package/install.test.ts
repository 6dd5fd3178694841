import { spawnSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { version_core } from '@tensorflow/tfjs-core';
import { API, formatDiagnostics, ModuleKind, ScriptTarget } from '@typescript/native/sync';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { EXAMPLE_ON_CPU, FIT_EXAMPLE } from './example.js';
import { ENTRIES, evaluate, FORMATS, run } from './support.js';

const { scratch, built, tarball } = inject('packed');
const hasGit = spawnSync('git', ['--version']).status === 0;

/** A user's new project, with this package and the named ones from the registry. */
async function install(source: string, ...others: string[]) {
  const project = mkdtempSync(join(scratch, 'user-'));
  writeFileSync(join(project, 'package.json'), '{ "private": true }');

  await run(project, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', source, ...others);
  return project;
}

const tfjs = (...parts: string[]) => parts.map((part) => `@tensorflow/tfjs-${part}@${version_core}`);

const fitOnCpu = `
  const tf = await load('@tensorflow/tfjs-core');
  const { PCA } = await load('tfjs-pca');
  const { useFastestBackend } = await load('tfjs-pca/node');
  await useFastestBackend();
  ${FIT_EXAMPLE}`;

describe('installed from a tarball', () => {
  let project: string;
  beforeAll(async () => {
    project = await install(
      tarball,
      ...tfjs('core', 'backend-cpu', 'layers'),
      '@observablehq/plot',
      'linkedom',
    );
  });

  test.each(FORMATS)('fits a tensor as %s', async (format) => {
    expect(await evaluate(project, format, fitOnCpu)).toEqual(EXAMPLE_ON_CPU);
  });

  test.each(FORMATS)('fits plain arrays with no backend registered as %s', async (format) => {
    const body = `
      const { PCA } = await load('tfjs-pca');
      return (await PCA.fit([[0, 0], [3, 4]], { nComponents: 1 })).components;`;
    expect(await evaluate(project, format, body)).toEqual([[expect.closeTo(0.6, 9), expect.closeTo(0.8, 9)]]);
  });

  test.each(FORMATS)('draws a control chart as %s', async (format) => {
    const body = `
      const { PCA } = await load('tfjs-pca');
      const { controlLimits } = await load('tfjs-pca/analysis');
      const { controlChart } = await load('tfjs-pca/plot');
      const { document } = (await load('linkedom')).parseHTML('<html></html>');
      const rows = [[0, 0], [3, 4], [1, 2]];
      const pca = await PCA.fit(rows, { nComponents: 1 });
      return controlChart(pca, rows, { document, limits: controlLimits(pca, rows) }).outerHTML;`;
    // The limit is 4/3 of F(1, 2)'s quantile, 18.51.
    expect(await evaluate(project, format, body)).toMatch(/^<svg.*T² limit 24\.7/s);
  });

  test('every entry exports the same names in both formats', async () => {
    const body = `
      const entries = await Promise.all(${JSON.stringify(ENTRIES)}.map(load));
      return entries.map((entry) => Object.keys(entry).sort());`;
    const [esm, cjs] = await Promise.all(FORMATS.map((format) => evaluate(project, format, body)));
    expect(cjs).toEqual(esm);
    expect(esm).not.toContainEqual([]);
  });

  test.each([
    ['NodeNext', ['user.mts', 'user.cts'], { module: ModuleKind.NodeNext }],
    ['a bundler', ['user.ts'], { module: ModuleKind.Preserve }],
  ])('its types resolve for %s, without those of Node', (_, names, options) => {
    const source = `
      import * as tf from '@tensorflow/tfjs-core';
      import { PCA } from 'tfjs-pca';
      ${ENTRIES.map((entry, i) => `export * as entry${i} from '${entry}';`).join('\n')}
      export async function use(x: tf.Tensor2D): Promise<[tf.Tensor, number[][], readonly number[]]> {
        // @ts-expect-error An unknown solver is refused, so the types are not just any.
        await PCA.fit(x, { solver: 'none' });
        const pca = await PCA.fit(x, { nComponents: 2 });
        return [pca.transform(x), pca.transform([[1, 2]]), pca.explainedVariance];
      }`;
    const files = names.map((name) => join(project, name));
    for (const file of files) writeFileSync(file, source);
    using api = new API();
    const program = api.createProgram(files, {
      ...options,
      target: ScriptTarget.ES2022,
      strict: true,
      types: [],
    });
    // Our declarations are checked too, as they are for a user who does not set skipLibCheck.
    const checked = program
      .getSourceFileNames()
      .filter((name) => /\/user\.\w+$|\/tfjs-pca\/dist\//.test(name));
    expect(checked.length).toBeGreaterThan(files.length);
    expect(formatDiagnostics(program.getSemanticDiagnostics(checked), api)).toBe('');
  });
});

describe.runIf(hasGit)('installed from a git URL', () => {
  let project: string;
  beforeAll(async () => {
    const git = (...args: string[]) => run(built, 'git', ...args);
    await git('init');
    // .gitignore keeps dist/ out, so the install has to build it.
    await git('add', '--all');
    await git(
      ...['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'],
      ...['commit', '--quiet', '--message', 'Working tree'],
    );
    project = await install(`git+${pathToFileURL(built)}`, ...tfjs('core', 'backend-cpu'));
  });

  test.each(FORMATS)('fits a tensor as %s', async (format) => {
    expect(await evaluate(project, format, fitOnCpu)).toEqual(EXAMPLE_ON_CPU);
  });
});
