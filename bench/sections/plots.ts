// How long the plots of many rows take, in Node and in a page, and how large they are.
import { build } from 'esbuild';
import { parseHTML } from 'linkedom';
import { chromium } from 'playwright';
import { PCA } from 'tfjs-pca';
import * as plots from 'tfjs-pca/plot';
import { chromiumLaunchOptions, findChromium } from '../../scripts/chromium.js';
import { randomRows } from '../../test/support/planted.js';
import { figure, printHeader, printRow, timed } from '../timing.js';

type Library = typeof plots & { PCA: typeof PCA };

const CASES = [
  ['scoresPlot', 1000],
  ['scoresPlot', 100_000],
  ['biplot', 100_000],
  ['controlChart', 100_000],
] as const;

const COLUMNS = 10;

/** A page with the library in it, if there is a Chromium to open. */
async function openPage() {
  if (!(await findChromium())) return undefined;
  const { outputFiles } = await build({
    stdin: {
      contents: "export { PCA } from './src/index.ts'; export * from './src/plot.ts';",
      resolveDir: '.',
    },
    bundle: true,
    globalName: 'library',
    write: false,
  });
  const browser = await chromium.launch(await chromiumLaunchOptions());
  const page = await browser.newPage();
  await page.addScriptTag({ content: outputFiles[0].text });
  return { browser, page };
}

/** Runs in the page. It gives the median time from the call to the frame after the plot is shown. */
async function timeInPage(json: string) {
  const { library } = globalThis as unknown as { library: Library };
  const { name, rows, options } = JSON.parse(json);
  const pca = await library.PCA.fit(rows, { nComponents: 3, precision: 'float64' });
  const times = [];
  for (let run = 0; run < 7; run++) {
    const start = performance.now();
    document.body.replaceChildren(library[name as 'biplot'](pca, rows, options));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[3];
}

const opened = await openPage();
printHeader(`Plots of ${COLUMNS} columns`, 'Plot', 'Rows', 'Node', 'Chromium', 'Elements', 'SVG, kB');
for (const [name, count] of CASES) {
  const color = Array.from({ length: count }, (_, i) => i % 5);
  const rows = randomRows(count, COLUMNS).map((row, i) => [row[0] + color[i], ...row.slice(1)]);
  const pca = await PCA.fit(rows, { nComponents: 3, precision: 'float64' });
  const options = name === 'controlChart' ? {} : { color, ellipses: true };
  const { document } = parseHTML('<html></html>');
  const { ms, result } = await timed(
    () => plots[name as 'biplot'](pca, rows, { ...options, document }),
    2000,
  );
  const inPage = await opened?.page.evaluate(timeInPage, JSON.stringify({ name, rows, options }));
  const size = figure(Buffer.byteLength(result.outerHTML) / 1000);
  printRow(name, count, ms, inPage ?? 'no browser', result.querySelectorAll('*').length, size);
}
await opened?.browser.close();
