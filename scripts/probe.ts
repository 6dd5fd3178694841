// Finds out whether the backends, browsers and Python that need more than `npm ci` can start.
import { spawnSync } from 'node:child_process';
import { chromiumLaunchOptions, findChromium } from './chromium.js';
import { findFirefox } from './firefox.js';
import { python } from './python.js';

/** For each backend that cannot start, the reason. */
export type Obstacles = Partial<Record<'tensorflow' | 'webgl' | 'webgpu' | 'firefox' | 'python', string>>;

export async function probeBackends(): Promise<Obstacles> {
  const firefox = findFirefox() ? {} : { firefox: 'Firefox was not found' };
  return { ...probeTfjsNode(), ...(await probeChromium()), ...firefox, ...probePython() };
}

export function probeTfjsNode(): Obstacles {
  // In a process of its own, because a binding that does not match its library can crash.
  const { status } = spawnSync(process.execPath, ['-e', "require('@tensorflow/tfjs-node')"], {
    cwd: new URL('..', import.meta.url),
  });
  return status === 0 ? {} : { tensorflow: "tfjs-node's native binding is missing or does not load" };
}

function probePython(): Obstacles {
  const { status } = spawnSync(python, ['-c', 'import safetensors, sklearn']);
  return status === 0 ? {} : { python: 'Python with scikit-learn and safetensors was not found' };
}

async function probeChromium(): Promise<Obstacles> {
  const both = (reason: string) => ({ webgl: reason, webgpu: reason });
  if (!(await findChromium())) return both('Chromium was not found');
  const { chromium } = await import('playwright');
  let browser;
  try {
    browser = await chromium.launch(await chromiumLaunchOptions());
    const page = await browser.newPage();
    // WebGPU exists only in a secure context. The route answers the request, so no server is needed.
    await page.route('**/*', (route) => route.fulfill({ contentType: 'text/html', body: '' }));
    await page.goto('http://localhost/');
    const webgl = await page.evaluate("!!document.createElement('canvas').getContext('webgl2')");
    const webgpu = await page.evaluate('navigator.gpu?.requestAdapter().then(Boolean)');
    return {
      ...(webgl ? {} : { webgl: 'Chromium offers no WebGL 2' }),
      ...(webgpu ? {} : { webgpu: 'Chromium offers no WebGPU adapter' }),
    };
  } catch (error) {
    return both(`Chromium did not start (${String(error).split('\n')[0]})`);
  } finally {
    await browser?.close();
  }
}

export function describeObstacles(obstacles: Obstacles): string {
  const lines = Object.entries(obstacles).map(([backend, reason]) => `  ${backend}: ${reason}`);
  return ['These backends and browsers could not start:', ...lines].join('\n');
}
