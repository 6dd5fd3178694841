import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createContext, runInContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { build, transform } from 'esbuild';
import { describe, expect, inject, test } from 'vitest';
import { expectClose } from '../support/expectations.js';
import { EXAMPLE_ON_CPU, FIT_EXAMPLE } from './example.js';
import { run } from './support.js';

const { built, tarball } = inject('packed');

test('publint finds nothing wrong with the tarball', async () => {
  await run(built, 'npx', 'publint', 'run', tarball, '--strict');
});

test('attw finds the right types under every module resolution', async () => {
  await run(built, 'npx', 'attw', tarball, '--no-definitely-typed');
});

test.each(['esm', 'cjs'])('the main entry imports tfjs-core and nothing else as %s', async (folder) => {
  const { metafile } = await build({
    entryPoints: [join(built, 'dist', folder, 'index.js')],
    bundle: true,
    packages: 'external',
    metafile: true,
    write: false,
  });
  const imports = Object.values(metafile.inputs).flatMap((input) => input.imports);
  const packages = imports.filter(({ external, path }) => external && path !== '<runtime>');
  expect(new Set(packages.map(({ path }) => path))).toEqual(new Set(['@tensorflow/tfjs-core']));
  expect(Object.keys(metafile.inputs).filter((file) => /\/(analysis|plot)\//.test(file))).toEqual([]);
});

describe('the script-tag bundle', () => {
  const BUNDLE = 'dist/tfjs-pca.min.js';

  /** A global scope with some of the web's basics and nothing of Node's, after running these scripts. */
  function scopeWith(...scripts: string[]) {
    const timers = { performance, setTimeout, setInterval, clearInterval, MessageChannel };
    const scope = createContext({ console, TextDecoder, TextEncoder, ...timers });
    runInContext('var window = this, self = this, document = {}, navigator = {}', scope);
    for (const path of scripts) runInContext(readFileSync(join(built, path), 'utf8'), scope);
    return scope;
  }

  test('defines tfPCA and fits with the global tf', async () => {
    const scope = scopeWith('node_modules/@tensorflow/tfjs/dist/tf.min.js', BUNDLE);
    const script = `(async ({ PCA }) => { await tf.setBackend('cpu'); ${FIT_EXAMPLE} })(tfPCA)`;
    expect(await runInContext(script, scope)).toEqual(EXAMPLE_ON_CPU);
  });

  test('says so when tf has not been loaded', () => {
    expect(() => scopeWith(BUNDLE)).toThrow('Load TensorFlow.js before this script');
  });
});

describe('tfjs-pca/runtime', () => {
  const bundle = (folder: string) =>
    build({
      entryPoints: [join(built, 'dist', folder, 'runtime.js')],
      bundle: true,
      minify: true,
      format: 'esm',
      platform: 'neutral',
      metafile: true,
      write: false,
    });

  test('bundles for any platform into at most 6 kB, gzipped', async () => {
    expect(gzipSync((await bundle('esm')).outputFiles[0].contents).length).toBeLessThanOrEqual(6000);
  });

  test.each(['esm', 'cjs'])('imports no package and no solver as %s', async (folder) => {
    const files = Object.keys((await bundle(folder)).metafile.inputs);
    expect(files.filter((file) => /node_modules|\/(solvers|engine|kernels)\//.test(file))).toEqual([]);
  });

  test('runs with nothing but the language itself', async () => {
    const { code } = await transform((await bundle('esm')).outputFiles[0].text, {
      format: 'iife',
      globalName: 'runtime',
    });
    const bytes = readFileSync(join(built, 'test/fixtures/format-2/shaped-chain.safetensors'));
    const { rows, transformed } = JSON.parse(
      readFileSync(join(built, 'test/fixtures/format-2/shaped-chain.json'), 'utf8'),
    );
    const scores = runInContext(
      `${code}; runtime.load(bytes).transform(rows)`,
      createContext({ bytes, rows }),
    );
    expectClose(scores, transformed, 1e-11);
  });
});
