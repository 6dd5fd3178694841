// How the page answers its controls, in every browser.
import { once } from 'node:events';
import { describe, expect } from 'vitest';
import { type DemoTest, PHONE, type Visit } from '../visit.js';

const WITHOUT_GPU = `
  if (navigator.gpu) navigator.gpu.requestAdapter = async () => null;
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind) {
    return kind === '2d' ? getContext.call(this, kind) : null;
  };`;

const controlsOf = ({ page }: Visit) =>
  page.$$eval('select, input', (controls) =>
    controls.map((control) => [control.id, control.value, 'checked' in control && control.checked]),
  );

async function expectOutdated(visit: Visit, isOutdated: boolean): Promise<void> {
  expect(await visit.count('#results.outdated')).toBe(Number(isOutdated));
  expect((await visit.text('#verdict')).includes('out of date')).toBe(isOutdated);
}

/** Cancels a download that never ends, and gives the promise that its connection closes. */
async function cancelDownload(visit: Visit, pattern: RegExp, start: () => Promise<unknown>) {
  const [response] = await Promise.all([visit.site.stall(pattern), start()]);
  const closed = once(response, 'close');
  await visit.page.waitForSelector('#job.busy');
  expect(await visit.press('#cancel')).toBe('');
  expect(await visit.text('#status')).toBe('Cancelled.');
  expect(await visit.focused()).toBe('cancel');
  return { closed };
}

export function testControls(test: DemoTest): void {
  describe('the page', () => {
    test('resets in full on Back', async ({ visit }) => {
      const { page, site } = visit;
      const fresh = [await controlsOf(visit), await visit.text('#shape, #credit')];
      await visit.choose('#dataset', 'wine');
      await visit.choose('#backend', 'cpu');
      await visit.choose('#timing-size', '2000x100');
      await visit.press('#whiten');
      await visit.slide('#sample', 50);
      await page.goto(new URL('index.html?elsewhere', site.url).href);
      await page.goBack();
      await visit.succeed();
      expect([await controlsOf(visit), await visit.text('#shape, #credit')]).toEqual(fresh);
    });

    test('stops waiting for a data set or a backend on Cancel', async ({ visit }) => {
      const { page, site } = visit;
      const dataset = await cancelDownload(visit, /wine.*\.csv/, () => page.select('#dataset', 'wine'));
      await dataset.closed;
      expect(await visit.isVisible('#results')).toBe(false);
      expect(await visit.choose('#dataset', 'iris')).toBe('');

      await cancelDownload(visit, /\.js$/, () => page.select('#backend', 'webgl'));
      await expectOutdated(visit, true);
      expect(await visit.choose('#backend', 'wasm')).toBe('');
      await expectOutdated(visit, false);

      await cancelDownload(visit, /\.wasm$/, () => page.goto(`${site.url}?again`));
      expect(await visit.choose('#backend', 'cpu')).toBe('');
      site.resume();
      expect(await visit.choose('#backend', 'wasm')).toBe('');
      expect(await visit.text('#info')).toContain('wasm');
    });

    test('explains a download that fails, and tries again', async ({ visit }) => {
      const [response] = await Promise.all([visit.site.stall(/iris/), visit.page.select('#dataset', 'iris')]);
      response.writeHead(503).end();
      expect(await visit.outcome()).toMatch(/^The data set did not load. Check the connection/);
      visit.site.resume();
      expect(await visit.press('#fit')).toBe('');
      expect(await visit.text('#scatter')).toMatch(/setosa.*versicolor.*virginica/s);
    });

    test('fits a typed k and validates it, on one tap or click', async ({ visit }) => {
      const { page } = visit;
      await page.setViewport(PHONE);
      for (const [k, press] of [
        ['5', page.tap],
        ['12', page.click],
      ] as const) {
        await visit.type('#k', k);
        await page.$eval('#validate', (button) => button.scrollIntoView({ block: 'center' }));
        await press.call(page, '#validate');
        await page.waitForSelector('#verdict.passed');
        expect(await visit.count('#components canvas')).toBe(Number(k));
        expect(await visit.focused()).toBe('validate');
      }
    });

    test('keeps the chosen sample through a new fit, but not for new data', async ({ visit }) => {
      await visit.slide('#sample', 500);
      await visit.slide('#kept', 7);
      await visit.type('#k', '12');
      await visit.succeed();
      expect(await visit.texts('#sample-value, #kept-value')).toEqual(['500 (label 2)', '7']);
      await visit.choose('#dataset', 'iris');
      expect(await visit.text('#sample-value')).toBe('1 (species setosa)');
    });

    test('says that results are out of date while k is invalid', async ({ visit }) => {
      await visit.choose('#dataset', 'iris');
      for (const k of ['0', '5', '2.5', '']) {
        await visit.type('#k', k);
        expect(await visit.outcome()).toMatch(/k must be a whole number from 1 to 4/);
        expect(await visit.text('#status')).toBe('Stopped by a problem.');
        await expectOutdated(visit, true);
      }
      expect(await visit.press('#download-scores')).toMatch(/k must be/);
      await visit.type('#k', '1');
      await visit.succeed();
      await expectOutdated(visit, false);
    });

    test('saves during a timing, and says that a new setting cut the timing short', async ({ visit }) => {
      await visit.choose('#timing-size', '2000x100');
      await Promise.all([visit.site.stall(/\.js$/), visit.page.click('#time')]);
      expect((await visit.downloadModel()).whiten).toBe(false);
      expect(await visit.press('#whiten')).toBe('');
      expect(await visit.text('#timing-status')).toMatch(/^Stopped before all were timed on 2,000 × 100/);
      expect(await visit.texts('#timing-rows td + td')).toEqual(Array(4).fill('Not timed'));
      await expectOutdated(visit, false);
    });

    test('times the backends on a phone, with whole names, the size and the status in sight', async ({
      visit,
    }) => {
      const { page, site } = visit;
      await page.setViewport(PHONE);
      // A long message in the table is what squeezes its columns. Software shaders would also take long to time.
      await page.evaluate(WITHOUT_GPU);
      await visit.choose('#timing-size', '2000x100');
      await Promise.all([site.stall(/\.js$/), page.click('#time')]);
      for (const id of ['#status', '#cancel', '#timing-status', '#timing-rows tr:last-child'])
        expect(await visit.isInSight(id), id).toBe(true);
      site.resume();
      await visit.succeed();

      expect(await visit.text('#timing-status')).toBe('Times for 2,000 × 100.');
      expect(await visit.focused()).toBe('time');
      const rows = await visit.texts('#timing-rows tr');
      expect(rows[0]).toMatch(/^WebGPU.*is not available here/);
      for (const row of rows.slice(2)) expect(row).toMatch(/^(wasm|CPU)[a-z]+([\d.]+ m?s){2}$/);
      const lineCounts = await page.$$eval('#timings :is(th, td:not([colspan]))', (cells) =>
        cells.map((cell) => {
          const range = new Range();
          range.selectNodeContents(cell);
          return range.getClientRects().length;
        }),
      );
      expect(new Set(lineCounts)).toEqual(new Set([1]));
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(PHONE.width);

      await visit.choose('#timing-size', '20000x256');
      expect(await visit.text('#timing-status')).toMatch(/^Out of date: these times are for 2,000 × 100/);
    });
  });
}
