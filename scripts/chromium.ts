import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { LaunchOptions } from 'playwright';

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

/** SwiftShader runs the real shaders on the CPU, so results do not depend on a GPU being present. */
const SWIFTSHADER = [
  '--enable-unsafe-webgpu',
  '--enable-unsafe-swiftshader',
  '--use-angle=swiftshader',
  '--use-webgpu-adapter=swiftshader',
];

export function findOnPath(command: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.map((folder) => join(folder, command)).find(existsSync);
}

/** The browser named by CHROMIUM_PATH, else one on PATH, else the one that Playwright installed. */
export async function findChromium(): Promise<string | undefined> {
  const found = process.env.CHROMIUM_PATH || COMMANDS.map(findOnPath).find(Boolean);
  if (found) return found;
  const { chromium } = await import('playwright');
  return [chromium.executablePath()].find(existsSync);
}

export async function chromiumLaunchOptions(): Promise<LaunchOptions> {
  return { executablePath: await findChromium(), args: [...SWIFTSHADER, '--disable-quic'] };
}
