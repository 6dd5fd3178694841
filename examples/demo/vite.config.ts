import { join } from 'node:path';
import { defineConfig } from 'vite';

const source = join(import.meta.dirname, '../../src');

export default defineConfig({
  // Relative links let the built site live under any path.
  base: './',
  resolve: { alias: { 'tfjs-pca/plot': join(source, 'plot.ts'), 'tfjs-pca': join(source, 'index.ts') } },
  build: { target: 'es2022', assetsInlineLimit: 0, chunkSizeWarningLimit: 800 },
});
