// A visitor of the demo, in any browser that Puppeteer drives.
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Papa from 'papaparse';
import type { Browser, ElementHandle, Page } from 'puppeteer-core';
import { PCA } from 'tfjs-pca';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { type Site, startSite } from './site.js';

// Software renderers take long to compile shaders.
const TIMEOUT = 170_000;

export const PHONE = { width: 390, height: 740, hasTouch: true };
const DESKTOP = { width: 1280, height: 900, hasTouch: true };

export class Visit {
  constructor(
    readonly site: Site,
    readonly page: Page,
    private readonly folder: string,
  ) {}

  /** Waits for every job, and gives the error message, which is empty after a success. */
  async outcome(): Promise<string> {
    await this.page.waitForSelector('#job:not(.busy) #status:not(:empty)');
    return (await this.texts('[role=alert]')).join('');
  }

  async succeed(): Promise<void> {
    expect(await this.outcome()).toBe('');
  }

  texts = (selector: string) => this.page.$$eval(selector, (all) => all.map((one) => one.textContent ?? ''));
  text = async (selector: string) => (await this.texts(selector)).join('');
  count = async (selector: string) => (await this.texts(selector)).length;
  value = (selector: string) => this.page.$eval(selector, (one) => (one as HTMLInputElement).value);
  isVisible = (selector: string) => this.page.$eval(selector, (one) => one.checkVisibility());
  focused = () => this.page.evaluate(() => document.activeElement?.id);

  isInSight(selector: string): Promise<boolean> {
    return this.page.$eval(selector, (element) => {
      const { left, top, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
    });
  }

  /** Types over the field's text, and leaves the focus there. */
  async type(selector: string, text: string): Promise<void> {
    await this.page.focus(selector);
    await this.page.$eval(selector, (field) => (field as HTMLInputElement).select());
    await (text ? this.page.keyboard.type(text) : this.page.keyboard.press('Backspace'));
  }

  slide(selector: string, value: number): Promise<void> {
    return this.page.$eval(
      selector,
      (slider, value) => {
        (slider as HTMLInputElement).valueAsNumber = value;
        for (const type of ['input', 'change']) slider.dispatchEvent(new Event(type));
      },
      value,
    );
  }

  async choose(selector: string, value: string): Promise<string> {
    await this.page.select(selector, value);
    return this.outcome();
  }

  async press(selector: string): Promise<string> {
    await this.page.click(selector);
    return this.outcome();
  }

  async pickFile(text: string): Promise<string> {
    // The page puts the name among the data sets, which tells that it has taken the file.
    const name = `${crypto.randomUUID()}.txt`;
    await writeFile(join(this.folder, name), text);
    const picker = (await this.page.$('#file')) as ElementHandle<HTMLInputElement>;
    await picker.uploadFile(join(this.folder, name));
    await this.page.waitForFunction((name) => document.body.textContent.includes(name), {}, name);
    return this.outcome();
  }

  async downloadModel(): Promise<PCA> {
    return PCA.fromJSON(await this.download('#download-model', 'model.json'));
  }

  async downloadScores(): Promise<string[][]> {
    const text = await this.download('#download-scores', 'scores.csv');
    return Papa.parse<string[]>(text, { delimiter: ',' }).data;
  }

  private async download(button: string, name: string): Promise<string> {
    await this.page.click(button);
    const path = join(this.folder, name);
    // A browser writes to a file of another name first, and may leave this one empty meanwhile.
    const readWhole = async () => {
      const text = await readFile(path, 'utf8');
      const isWriting = (await readdir(this.folder)).some((file) => /\.(part|crdownload)$/.test(file));
      return !isWriting && text;
    };
    const text = await vi.waitUntil(() => readWhole().catch(() => false), { timeout: TIMEOUT, interval: 20 });
    await rm(path);
    return text as string;
  }
}

export type DemoTest = ReturnType<typeof withDemo>;

/** A `test` that gives each case a `visit` to the page, newly loaded and with its first fit done. */
export function withDemo(launch: () => Promise<Browser>) {
  let site: Site;
  let browser: Browser;
  let page: Page;
  let downloadPath: string;
  const uncaught: unknown[] = [];

  // One tab serves all the cases, as a new one would cost more than most of them take.
  beforeAll(async () => {
    downloadPath = await mkdtemp(join(tmpdir(), 'tfjs-pca-visit-'));
    [site, browser] = await Promise.all([startSite(), launch()]);
    const context = await browser.createBrowserContext({
      downloadBehavior: { policy: 'allow', downloadPath },
    });
    page = await context.newPage();
    page.on('pageerror', (error) => uncaught.push(error));
    page.setDefaultTimeout(TIMEOUT);
    await page.setViewport(DESKTOP);
    // Only a request that reaches the server can be stalled.
    await page.setCacheEnabled(false);
  });
  afterAll(async () => {
    await browser?.close();
    await site?.stop();
    await rm(downloadPath, { recursive: true });
  });

  return test.extend<{ visit: Visit }>({
    // eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
    async visit({}, use) {
      const visit = new Visit(site, page, downloadPath);
      await page.goto(`${site.url}?${crypto.randomUUID()}`);
      await visit.succeed();
      await use(visit);
      site.resume();
      await page.setViewport(DESKTOP);
      expect(uncaught.splice(0)).toEqual([]);
    },
  });
}
