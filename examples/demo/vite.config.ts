import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

export default defineConfig({
  // Relative links let the built site live under any path.
  base: './',
  resolve: { alias: { 'tfjs-pca': fileURLToPath(new URL('../../src/index.ts', import.meta.url)) } },
  build: { target: 'es2022', assetsInlineLimit: 0, chunkSizeWarningLimit: 800 },
});
