// The built package in the hosts and tools that docs/hosts.md describes.
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { EdgeVM } from '@edge-runtime/vm';
import { chromium } from 'playwright';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import webpack from 'webpack';
import { chromiumLaunchOptions, findChromium } from '../../scripts/chromium.js';
import { projectWith, SCOPE } from '../node/project.js';
import { EXAMPLE_ON_CPU, FIT_EXAMPLE } from './example.js';
import { CHECKOUT, run } from './support.js';

const project = projectWith(['backend-cpu']);
symlinkSync(join(CHECKOUT, SCOPE, 'tfjs'), join(project, SCOPE, 'tfjs'), 'junction');
const RUN_EXAMPLE = `(async () => { ${FIT_EXAMPLE} })()`;
const hasChromium = process.env.CI === 'true' || !!(await findChromium());

test('Jest with jsdom runs fits, with real timers and fake ones', async () => {
  cpSync(join(CHECKOUT, 'test/package/under-jest.cjs'), join(project, 'pca.test.js'));
  const config = {
    rootDir: project,
    testEnvironment: join(CHECKOUT, 'node_modules/jest-environment-jsdom'),
    cacheDirectory: join(project, 'cache'),
    testTimeout: 60_000,
    transform: {},
  };
  const jest = join(CHECKOUT, 'node_modules/jest/bin/jest.js');
  const report = await run(project, process.execPath, jest, '--json', '--config', JSON.stringify(config));
  expect(JSON.parse(report)).toMatchObject({ success: true, numPassedTests: 9 });
});

describe('a production bundle by webpack', () => {
  let bundle: Buffer;
  beforeAll(async () => {
    writeFileSync(
      join(project, 'entry.mjs'),
      `import '@tensorflow/tfjs-backend-cpu';
       import { env, Tensor, tensor2d } from '@tensorflow/tfjs-core';
       import * as library from 'tfjs-pca';
       Object.assign(globalThis, { tf: { env, Tensor, tensor2d }, library, PCA: library.PCA });`,
    );
    const stats = await promisify<webpack.Configuration, webpack.Stats | undefined>(webpack)({
      mode: 'production',
      context: project,
      entry: './entry.mjs',
      output: { path: project, filename: 'bundle.js' },
      performance: false,
    });
    expect(stats!.toString('errors-warnings')).toBe('webpack compiled successfully');
    bundle = readFileSync(join(project, 'bundle.js'));
  });

  test.runIf(hasChromium)('runs on a page with no charset', async () => {
    const page = await open('<script src="/bundle.js"></script>');
    expect(await page.evaluate('document.characterSet')).toBe('windows-1252');
    expect(await page.evaluate(RUN_EXAMPLE)).toEqual(EXAMPLE_ON_CPU);
  });

  test('runs in an edge runtime, where a timer can abort a fit', async () => {
    const edge = new EdgeVM({ initialCode: bundle.toString() });
    expect(edge.evaluate('typeof setImmediate + typeof MessageChannel')).toBe('undefinedundefined');
    const fitUntilAborted = `
      async function* batches() { for (let i = 0; i < 200000; i++) yield [[i, i % 7]]; }
      PCA.fit(batches(), { signal: AbortSignal.timeout(1) }).catch((error) => error.code)`;
    expect(await edge.evaluate(fitUntilAborted)).toBe('ABORTED');
    const scores = 'PCA.fit([[0, 0], [6, 8]], { nComponents: 1 }).then((pca) => pca.transform([[6, 8]]))';
    expect(await edge.evaluate(scores)).toEqual([[expect.closeTo(5, 9)]]);
    edge.evaluate(snippetWith('setPlatform'));
    expect(await edge.evaluate(RUN_EXAMPLE)).toEqual(EXAMPLE_ON_CPU);
  });
});

test.runIf(hasChromium)("the manual's page with an import map runs", async () => {
  const page = await open(snippetWith('importmap'));
  const fit = `(async () => {
    const [tf, { PCA }] = await Promise.all([import('@tensorflow/tfjs'), import('tfjs-pca')]);
    await tf.setBackend('cpu');
    return ${RUN_EXAMPLE};
  })()`;
  expect(await page.evaluate(fit)).toEqual(EXAMPLE_ON_CPU);
});

/** The manual's block of code that holds this word. */
function snippetWith(word: string): string {
  const blocks = readFileSync(join(CHECKOUT, 'docs/hosts.md'), 'utf8').matchAll(/^```\w+\n(.*?)^```/gms);
  return [...blocks].map(([, code]) => code).find((code) => code.includes(word))!;
}

/** Opens the page in Chromium, beside the project's scripts. Nothing is served with a charset. */
async function open(html: string) {
  const server = createServer(({ url }, response) => {
    const isScript = url!.endsWith('.js');
    response.setHeader('Content-Type', isScript ? 'text/javascript' : 'text/html');
    response.end(isScript ? readFileSync(join(project, url!)) : html);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const browser = await chromium.launch(await chromiumLaunchOptions());
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ locale: 'en-US' });
  const errors: Error[] = [];
  page.on('pageerror', (error) => errors.push(error));
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  expect(errors).toEqual([]);
  return page;
}
