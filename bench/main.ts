// `npm run bench` runs every section but `gpu`; `npm run bench -- native small` runs those. See docs/performance.md.
import { spawnSync } from 'node:child_process';
import { cpus } from 'node:os';
import { build } from 'esbuild';

/** Each run is a process of its own, so that one backend's heap and threads do not slow the next. */
const SECTIONS: Record<string, string[][]> = {
  native: [['native']],
  javascript: [['javascript']],
  float64: [['float64']],
  small: [['small']],
  operations: [
    ['operations', 'tensorflow'],
    ['operations', 'wasm'],
  ],
  memory: [['memory']],
  streaming: [['streaming']],
  sparse: [['sparse']],
  missing: [['missing']],
  kernel: [['kernel']],
  analysis: [['analysis']],
  plots: [['plots']],
  breadth: [['breadth']],
  shipping: [['shipping']],
  cliffs: [
    ['cliffs', 'tensorflow'],
    ['cliffs', 'none'],
  ],
  gpu: [['gpu']],
};

const chosen =
  process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS).filter((name) => name !== 'gpu');
const unknown = chosen.find((name) => !(name in SECTIONS));
if (unknown)
  throw new Error(`Unknown section ${unknown}. The sections are: ${Object.keys(SECTIONS).join(', ')}.`);

// Bundled, because tsx wraps every closure in a call that slows small fits.
const common = {
  outdir: '.cache/bench/code',
  outExtension: { '.js': '.mjs' },
  bundle: true,
  format: 'esm',
  platform: 'node',
} as const;
await build({ ...common, entryPoints: ['bench/sections/*.ts'], splitting: true, packages: 'external' });
// This one holds tfjs too, so that it can be copied to a machine that has only Node and the webgpu package.
await build({
  ...common,
  entryPoints: ['bench/sections/gpu.ts'],
  external: ['webgpu', 'playwright'],
  banner: {
    js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);",
  },
});

console.log(
  `${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}. Times are in milliseconds.`,
);
for (const [script, ...args] of chosen.flatMap((name) => SECTIONS[name])) {
  const command = ['--expose-gc', '--no-deprecation', `.cache/bench/code/${script}.mjs`, ...args];
  const env = { ...process.env, TF_CPP_MIN_LOG_LEVEL: '1' };
  if (spawnSync(process.execPath, command, { stdio: 'inherit', env }).status !== 0) process.exitCode = 1;
}
