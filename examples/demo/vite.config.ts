import { join } from 'node:path';
import { defineConfig } from 'vite';

export default defineConfig({
  // Relative links let the built site live under any path.
  base: './',
  resolve: { alias: { 'tfjs-pca': join(import.meta.dirname, '../../src/index.ts') } },
  build: { target: 'es2022', assetsInlineLimit: 0, chunkSizeWarningLimit: 800 },
});
