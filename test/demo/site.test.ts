import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import type { Page } from 'playwright';
import { PCA } from 'tfjs-pca';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { download, outcome, pickFile, startSite } from './site.js';

// From scikit-learn.
const IRIS_VARIANCES = [4.228242, 0.242671, 0.07821, 0.023835];
const IRIS_FIRST_SCORES = [-2.684126, 0.319397, -0.027915, 0.002262];

const near = (values: number[]) => values.map((value) => expect.closeTo(value, 3));

let site: Awaited<ReturnType<typeof startSite>>;
let page: Page;
let uncaught: Error[];

beforeAll(async () => {
  site = await startSite();
});
afterAll(() => site?.stop());

beforeEach(async () => {
  page = await site.browser.newPage();
  // Software renderers take long to compile shaders.
  page.setDefaultTimeout(240_000);
  uncaught = [];
  page.on('pageerror', (error) => uncaught.push(error));
  await page.goto(site.url);
  expect(await outcome(page)).toBe('');
});
afterEach(async () => {
  await page.close();
  expect(uncaught).toEqual([]);
});

async function downloadScores(): Promise<Papa.ParseResult<Record<string, number>>> {
  return Papa.parse(await download(page, '#download-scores'), { header: true, dynamicTyping: true });
}

test('opens on the digits, with every view and the credit', async () => {
  expect(await page.textContent('#data-notes')).toMatch(/1,797 samples × 64 features.*Alpaydin/);
  expect(await page.locator('#scatter circle').count()).toBe(1797);
  expect(await page.locator('#scatter [aria-label=arrow] path').count()).toBe(6);
  expect(await page.locator('#scree rect').count()).toBe(18);
  expect(await page.locator('#components canvas').count()).toBe(18);
  expect(await page.locator('#restoration canvas').count()).toBe(2);
});

test.each(['webgpu', 'webgl', 'wasm', 'cpu'])('fits, validates and saves iris on %s', async (backend) => {
  await page.selectOption('#dataset', 'iris');
  await page.selectOption('#backend', backend);
  expect(await outcome(page)).toBe('');
  expect((await page.locator('#info dd').allTextContents()).slice(0, 2)).toEqual([backend, 'float32']);

  await page.click('#validate');
  expect(await outcome(page)).toBe('');
  expect(await page.textContent('#validation')).toMatch(/^Agrees/);

  const model = PCA.fromJSON(await download(page, '#download-model'));
  expect(model.explainedVariance).toEqual(near(IRIS_VARIANCES));
  const { data } = await downloadScores();
  expect(data).toHaveLength(150);
  expect(Object.values(data[0])).toEqual([...near(IRIS_FIRST_SCORES), 0]);
});

test('applies k, scaling and whitening', async () => {
  await page.selectOption('#dataset', 'iris');
  await page.fill('#k', '2');
  await page.check('#scale');
  await page.check('#whiten');
  expect(await outcome(page)).toBe('');
  expect(await page.textContent('#info')).toContain('95.8%');
  const { data, meta } = await downloadScores();
  expect(meta.fields).toEqual(['PC1', 'PC2', 'label']);
  expect(data.reduce((sum, { PC1 }) => sum + PC1 ** 2, 0) / 149).toBeCloseTo(1, 3);
});

test('restores a sample in full from all its components', async () => {
  await page.selectOption('#dataset', 'wine');
  expect(await outcome(page)).toBe('');
  const lostWith = async (kept: string) => {
    await page.fill('#kept', kept);
    return parseFloat(await page.innerText('#restoration-error'));
  };
  expect(await lostWith('1')).toBeGreaterThan(10);
  expect(await lostWith('13')).toBe(0);
});

test('reads a dropped file with semicolons and decimal commas', async () => {
  const iris = readFileSync(new URL('../data/iris.csv', import.meta.url), 'utf8');
  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], 'iris.csv'));
      return transfer;
    },
    iris.replaceAll(',', ';').replaceAll('.', ','),
  );
  await page.dispatchEvent('.drop-zone', 'drop', { dataTransfer });
  expect(await outcome(page)).toBe('');
  expect(PCA.fromJSON(await download(page, '#download-model')).explainedVariance).toEqual(
    near(IRIS_VARIANCES),
  );
});

test('hides old results and asks about a file without a header', async () => {
  await pickFile(page, '1,2\n3,5\n4,4');
  expect(await outcome(page)).toMatch(/no header/);
  expect(await page.isVisible('#results')).toBe(false);
  await page.selectOption('#first-line', 'data');
  expect(await outcome(page)).toBe('');
  expect(await page.locator('#scatter circle').count()).toBe(3);
});

test('keeps names and labels as text', async () => {
  await pickFile(page, '<em>a</em>,b,label\n1,2,<em>x</em>\n3,5,=1+1\n4,4,red');
  expect(await outcome(page)).toBe('');
  expect(await page.locator('em').count()).toBe(0);
  expect(await page.textContent('#components')).toContain('<em>a</em>');
  expect(await page.textContent('#scatter')).toContain('<em>x</em>');
  expect((await downloadScores()).data.map(({ label }) => label)).toEqual(['<em>x</em>', "'=1+1", 'red']);
});

test('explains a missing backend, and times the others', async () => {
  await page.evaluate('navigator.gpu.requestAdapter = async () => null');
  await page.selectOption('#backend', 'webgpu');
  expect(await outcome(page)).toMatch(/^WebGPU is not available here/);

  await page.selectOption('#timing-size', '2000x100');
  await page.click('#time');
  expect(await outcome(page)).toBe('');
  expect(await page.locator('#timing-rows tr').allInnerTexts()).toEqual([
    expect.stringMatching(/^WebGPU\sWebGPU is not available/),
    ...['WebGL', 'wasm', 'CPU'].map((title) => expect.stringMatching(`^${title}\\s\\w+(\\s[\\d.]+ m?s){2}$`)),
  ]);
});

test('cancels a job under way, and fits again', async () => {
  await page.click('#time');
  await page.waitForSelector('#progress:not([value="0"])');
  await page.click('#cancel');
  expect(await outcome(page)).toBe('');
  expect(await page.textContent('#status')).toBe('Cancelled.');
  await page.click('#fit');
  expect(await outcome(page)).toBe('');
  expect(await page.textContent('#status')).toBe('Done.');
});

test('redraws to fit a phone', async () => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.waitForFunction("document.querySelector('#scree svg').getAttribute('width') < 360");
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
});
