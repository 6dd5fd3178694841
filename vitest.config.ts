import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { playwright } from '@vitest/browser-playwright';
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';
import { chromiumLaunchOptions } from './scripts/chromium.js';
import { describeObstacles, probeBackends } from './scripts/probe.js';

type ProjectOptions = TestProjectInlineConfiguration['test'];

const BACKEND_TESTS = 'test/backends/**/*.test.ts';
const source = join(import.meta.dirname, 'src');
const launchOptions = await chromiumLaunchOptions();

const inNode: ProjectOptions = { include: [BACKEND_TESTS], setupFiles: 'test/setup/node.ts' };

// A function, because Vitest writes into the browser options of each project.
const inChromium = (): ProjectOptions => ({
  include: [BACKEND_TESTS, 'test/browser/**/*.test.ts'],
  setupFiles: 'test/setup/browser.ts',
  browser: {
    enabled: true,
    headless: true,
    screenshotFailures: false,
    provider: playwright({ launchOptions }),
    instances: [{ browser: 'chromium' }],
  },
});

const projects: Record<string, ProjectOptions> = {
  unit: { include: ['test/unit/**/*.test.ts'] },
  plain: {
    include: ['test/unit/{dense,incremental,kabsch,linalg,scikit-learn,scoring,whitener}.test.ts'],
    setupFiles: 'test/setup/no-webassembly.ts',
  },
  cpu: inNode,
  wasm: inNode,
  tensorflow: inNode,
  webgl: inChromium(),
  webgpu: inChromium(),
  ...(process.env.TEST_DAWN ? { dawn: inNode } : {}),
  firefox: { include: ['test/firefox/**/*.test.ts'] },
  python: { include: ['test/python/**/*.test.ts'] },
  package: { include: ['test/{package,node}/**/*.test.ts'], globalSetup: 'test/setup/pack.ts' },
};

// A backend is left out only where nobody insisted on it: in CI, or when named, it runs and fails.
const insisted = process.env.CI === 'true' || process.argv.some((arg) => arg.startsWith('--project'));
const obstacles = insisted ? {} : await probeBackends();
if (Object.keys(obstacles).length > 0) {
  process.once('exit', () => {
    console.warn(describeObstacles(obstacles));
    console.warn(
      'Their tests did not run. Add them with `npm run setup:backends`; see docs/contributing.md.',
    );
  });
}

// The demo's CSV tests need no browser, so only the tests of its site are ever left out.
projects.demo = {
  include: ['test/demo/**/*.test.ts'],
  exclude: obstacles.webgl || obstacles.webgpu ? ['test/demo/site.test.ts'] : [],
};

// Spread into each project: `extends` would evaluate this file, and so the probe, once for each.
const viteOptions = {
  // As in tsconfig.json, the package's own name means its source, never a stale build.
  resolve: {
    alias: [
      { find: /^tfjs-pca$/, replacement: `${source}/index.ts` },
      { find: /^tfjs-pca\/(\w+)$/, replacement: `${source}/$1.ts` },
    ],
  },
  // Vite reloads the page, in the middle of a test, when it meets a dependency that it has not bundled.
  optimizeDeps: {
    include: [
      '@observablehq/plot',
      '@tensorflow/tfjs',
      '@tensorflow/tfjs-backend-webgpu',
      '@tensorflow/tfjs-core',
      '@tensorflow/tfjs-layers',
      'fast-check',
      'jstat',
      'ml-matrix',
      'ml-pca',
      'papaparse',
    ],
  },
};

export default defineConfig({
  test: {
    // tfjs advertises tfjs-node whenever its cpu backend starts in Node.
    onConsoleLog: (log) => !log.includes('looks like you are running TensorFlow.js in Node.js'),
    projects: Object.entries(projects)
      .filter(([name]) => !(name in obstacles))
      .map(([name, options], groupOrder) => ({
        ...viteOptions,
        test: {
          name,
          provide: { project: name, sweepCases: Number(process.env.SWEEP_CASES) || undefined },
          env: { TF_CPP_MIN_LOG_LEVEL: '1' },
          // Software shaders and package installs are slow.
          testTimeout: 300_000,
          hookTimeout: 300_000,
          // One project at a time, or the browsers and the Node workers compete for the same cores.
          sequence: { groupOrder },
          // Vitest would leave a core idle, which on a machine of two is half of it.
          maxWorkers: Math.max(2, availableParallelism() - 1),
          ...options,
        },
      })),
  },
});
