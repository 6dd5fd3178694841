// The page runs the kernels itself and posts the result, since a script that a driver injects escapes the policy.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterAll, onTestFinished, test } from 'vitest';
import { launchFirefox } from '../../scripts/firefox.js';
import { expectExactRun, kernelRunScript } from '../support/hosts.js';

const SCRIPT = `${await kernelRunScript()}
  kernelRun.runOnKernels()
    .catch((error) => ({ error: String(error) }))
    .then((report) => fetch('/', { method: 'POST', body: JSON.stringify(report) }));`;

const browser = await launchFirefox();
afterAll(() => browser.close());

async function reportUnder(policy: string) {
  const server = createServer(async (request, response) => {
    if (request.method === 'POST') server.emit('report', await json(request));
    const isScript = request.url === '/run.js';
    response.setHeader('Content-Security-Policy', policy);
    response.setHeader('Content-Type', `text/${isScript ? 'javascript' : 'html'}; charset=utf-8`);
    response.end(isScript ? SCRIPT : '<!doctype html><script src="/run.js"></script>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const page = await browser.newPage();
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const [[report]] = await Promise.all([once(server, 'report'), page.goto(url, { timeout: 0 })]);
  return report;
}

test('Firefox runs the vector kernels where the policy allows WebAssembly', async () => {
  expectExactRun(await reportUnder("script-src 'self' 'wasm-unsafe-eval'"), true);
});

test('and the plain ones under a strict policy', async () => {
  expectExactRun(await reportUnder("script-src 'self'"), false);
});
