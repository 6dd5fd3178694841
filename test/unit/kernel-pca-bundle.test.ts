import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

/** The files of kernel PCA that add code to a bundle of these exports. */
async function kernelFilesWith(names: string) {
  const { metafile } = await build({
    stdin: {
      contents: `export { ${names} } from './index.js';`,
      resolveDir: join(import.meta.dirname, '../../src'),
    },
    bundle: true,
    format: 'esm',
    packages: 'external',
    metafile: true,
    write: false,
  });
  return Object.entries(Object.values(metafile.outputs)[0].inputs)
    .filter(([file, { bytesInOutput }]) => bytesInOutput > 0 && /src\/(kernel\/|engine\/expm1)/.test(file))
    .map(([file]) => file);
}

test('importing only PCA leaves kernel PCA out of a bundle', async () => {
  expect(await kernelFilesWith('PCA')).toEqual([]);
  expect(await kernelFilesWith('KernelPCA')).toContain('src/kernel/kernel-pca.ts');
});
