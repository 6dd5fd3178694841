import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { tsc } from './tsc.js';

const BUNDLE = 'dist/tfjs-pca.min.js';

/** One output file per source file, so the entries in package.json's `exports` share every class. */
const compile = (...flags: string[]) => tsc('-p', 'tsconfig.build.json', '--noCheck', ...flags);

rmSync('dist', { recursive: true, force: true });

compile('--outDir', 'dist/esm');
compile('--outDir', 'dist/cjs', '--module', 'commonjs', '--moduleResolution', 'bundler');
writeFileSync('dist/cjs/package.json', '{ "type": "commonjs" }\n');

await build({
  entryPoints: ['dist/esm/index.js'],
  outfile: BUNDLE,
  bundle: true,
  minify: true,
  target: 'es2022',
  format: 'iife',
  globalName: 'tfPCA',
  alias: { '@tensorflow/tfjs-core': './scripts/global-tf.cjs' },
});

const bundle = readFileSync(BUNDLE);
const kB = (bytes: Buffer) => `${(bytes.length / 1000).toFixed(1)} kB`;
// Not on stdout, which `npm pack --json` shares with this script.
console.error(`${BUNDLE}: ${kB(bundle)}, ${kB(gzipSync(bundle, { level: 9 }))} gzipped`);
