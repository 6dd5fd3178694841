// Builds the demo, serves it and opens it in Chromium.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type Page } from 'playwright';
import { build, preview } from 'vite';
import { chromiumLaunchOptions } from '../../scripts/chromium.js';

const root = join(import.meta.dirname, '../../examples/demo');

export async function startSite() {
  const outDir = await mkdtemp(join(tmpdir(), 'tfjs-pca-demo-'));
  const shared = { root, logLevel: 'error', build: { outDir } } as const;
  await build(shared);
  // Only the server knows this path, so a link that starts at the root would fail.
  const server = await preview({ ...shared, base: '/some/folder/', preview: { host: '127.0.0.1', port: 0 } });
  const browser = await chromium.launch(await chromiumLaunchOptions());
  return {
    browser,
    url: server.resolvedUrls!.local[0],
    async stop() {
      await browser.close();
      await server.close();
      await rm(outDir, { recursive: true });
    },
  };
}

/** Waits for the running job, and gives its error message, which is empty after a success. */
export async function outcome(page: Page): Promise<string | null> {
  await page.waitForSelector('#cancel:disabled');
  return page.textContent('#error');
}

export async function download(page: Page, button: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent('download'), page.click(button)]);
  return readFile(await file.path(), 'utf8');
}

export function pickFile(page: Page, text: string): Promise<void> {
  return page.setInputFiles('#file', { name: 'own.csv', mimeType: 'text/csv', buffer: Buffer.from(text) });
}
