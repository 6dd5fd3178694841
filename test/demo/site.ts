// Builds the demo and serves it, from a server that can keep a download waiting.
import { mkdtemp, rm } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, type Plugin, preview } from 'vite';

const root = join(import.meta.dirname, '../../examples/demo');

export type Site = Awaited<ReturnType<typeof startSite>>;

export async function startSite() {
  const outDir = await mkdtemp(join(tmpdir(), 'tfjs-pca-demo-'));
  const shared = { root, logLevel: 'error', build: { outDir } } as const;
  await build(shared);

  let stalled: { pattern: RegExp; onRequest(response: ServerResponse): void } | undefined;
  const waiting = new Map<ServerResponse, () => void>();
  const stalling: Plugin = {
    name: 'stalling',
    configurePreviewServer({ middlewares }) {
      middlewares.use((request, response, answer) => {
        if (!stalled?.pattern.test(request.url!)) return answer();
        waiting.set(response, answer);
        response.on('close', () => waiting.delete(response));
        stalled.onRequest(response);
      });
    },
  };
  const server = await preview({
    ...shared,
    // Only the server knows this path, so a link that starts at the root would fail.
    base: '/some/folder/',
    preview: { host: '127.0.0.1', port: 0 },
    plugins: [stalling],
  });
  return {
    url: server.resolvedUrls!.local[0],
    /** Leaves requests that match unanswered from now on, and gives the response to the first. */
    stall: (pattern: RegExp) =>
      new Promise<ServerResponse>((onRequest) => (stalled = { pattern, onRequest })),
    resume() {
      stalled = undefined;
      waiting.forEach((answer) => answer());
      waiting.clear();
    },
    async stop() {
      await server.close();
      await rm(outDir, { recursive: true });
    },
  };
}
