import { launch } from 'puppeteer-core';
import { expect } from 'vitest';
import { chromiumLaunchOptions } from '../../scripts/chromium.js';
import { european, IRIS, IRIS_FIRST_SCORES, IRIS_VARIANCES } from './iris.js';
import { testControls } from './scenarios/controls.js';
import { testTables } from './scenarios/tables.js';
import { PHONE, withDemo } from './visit.js';

// The sandbox does not start as root. Without the cache, Back loads the page anew.
const ARGUMENTS = ['--no-sandbox', '--disable-features=BackForwardCache'];

const test = withDemo(async () => {
  const { executablePath, args = [] } = await chromiumLaunchOptions();
  return launch({ executablePath, args: [...args, ...ARGUMENTS] });
});

testTables(test);
testControls(test);

test('opens on the digits, with every view and the credit, and redraws for a phone', async ({ visit }) => {
  expect(await visit.text('#shape')).toBe('1,797 samples × 64 measurements');
  expect(await visit.text('#credit')).toContain('Alpaydin');
  expect(await visit.count('#scatter .scores > *')).toBe(1797);
  expect(await visit.count('#scatter [aria-label=arrow] path')).toBeGreaterThan(0);
  expect(await visit.count('#scree rect')).toBe(18);
  expect(await visit.count('#components canvas')).toBe(18);
  expect(await visit.count('#restoration canvas')).toBe(2);

  await visit.page.setViewport(PHONE);
  await visit.page.waitForFunction("document.querySelector('#scree svg').getAttribute('width') < 390");
  expect(await visit.page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.width);
});

test('fits, validates and saves iris on each backend', async ({ visit }) => {
  await visit.choose('#dataset', 'iris');
  for (const backend of ['webgpu', 'webgl', 'cpu', 'wasm']) {
    expect(await visit.choose('#backend', backend)).toBe('');
    expect((await visit.texts('#info dd')).slice(0, 2)).toEqual([backend, 'float32']);
    expect(await visit.press('#validate')).toBe('');
    expect(await visit.text('#verdict')).toMatch(/^Agrees/);

    expect((await visit.downloadModel()).explainedVariance).toEqual(IRIS_VARIANCES);
    const [, first] = await visit.downloadScores();
    expect([...first.slice(0, 4).map(Number), first[4]]).toEqual([...IRIS_FIRST_SCORES, 'setosa']);
  }
});

test('applies k, scaling and whitening', async ({ visit }) => {
  await visit.choose('#dataset', 'iris');
  await visit.type('#k', '2');
  await visit.press('#scale');
  await visit.press('#whiten');
  expect(await visit.text('#info')).toContain('95.8%');
  const [names, ...lines] = await visit.downloadScores();
  expect(names).toEqual(['PC1', 'PC2', 'species']);
  expect(lines.reduce((sum, [score]) => sum + Number(score) ** 2, 0) / 149).toBeCloseTo(1, 3);
});

test('restores a sample in full from all its components', async ({ visit }) => {
  await visit.choose('#dataset', 'wine');
  const lostWith = async (kept: number) => {
    await visit.slide('#kept', kept);
    return parseFloat(await visit.text('#restoration-error'));
  };
  expect(await lostWith(1)).toBeGreaterThan(10);
  expect(await lostWith(13)).toBe(0);
});

test('reads a dropped file', async ({ visit }) => {
  await visit.page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], 'iris.csv'));
    dispatchEvent(new DragEvent('drop', { dataTransfer }));
  }, european(IRIS));
  expect((await visit.downloadModel()).explainedVariance).toEqual(IRIS_VARIANCES);
});

test('explains a missing backend', async ({ visit }) => {
  await visit.page.evaluate('navigator.gpu.requestAdapter = async () => null');
  expect(await visit.choose('#backend', 'webgpu')).toMatch(/^WebGPU is not available here/);
  expect(await visit.choose('#backend', 'wasm')).toBe('');
});
