import type { Browser } from 'puppeteer-core';
import { findOnPath } from './chromium.js';

const PREFERENCES = {
  // Keeps a new profile from calling home: no name resolves, and nothing is asked for.
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  // Back loads a page anew, as it does once the page has left the cache.
  'browser.sessionhistory.max_total_viewers': 0,
};

/** The browser named by FIREFOX_PATH, else one on PATH. */
export function findFirefox(): string | undefined {
  return process.env.FIREFOX_PATH || ['firefox-esr', 'firefox'].map(findOnPath).find(Boolean);
}

/** Puppeteer drives a stock Firefox, where Playwright needs its own build or the very latest. */
export async function launchFirefox(): Promise<Browser> {
  const executablePath = findFirefox();
  if (!executablePath) throw new Error('Firefox was not found. Install it, or set FIREFOX_PATH.');
  const { launch } = await import('puppeteer-core');
  return launch({ browser: 'firefox', executablePath, extraPrefsFirefox: PREFERENCES, timeout: 120_000 });
}
