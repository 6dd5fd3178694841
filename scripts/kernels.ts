// Compiles the AssemblyScript kernels. Their bytes are committed, so that running from source needs no build.
import { join } from 'node:path';
import asc from 'assemblyscript/asc';

const folder = join(import.meta.dirname, '../src/dense/kernels');

export const BINARY_FILE = join(folder, 'binary.ts');

/** The text of the module that holds the bytes of both builds. */
export async function binaryModule(): Promise<string> {
  return [
    '// Written by `npm run build:kernels` from assembly/. Do not edit.',
    ...(await declaration('BINARY', 'simd')),
    ...(await declaration('RELAXED_BINARY', 'simd,relaxed-simd')),
    '',
  ].join('\n');
}

/** As decimal numbers the bytes need no decoder, and gzip better than base64. */
async function declaration(name: string, features: string): Promise<string[]> {
  let bytes: Uint8Array = new Uint8Array();
  const flags = ['-O3', '--enable', features, '--runtime', 'stub', '--importMemory', '--noExportMemory'];
  const { error, stderr } = await asc.main(
    ['assembly/index.ts', '--baseDir', folder, '-o', 'out.wasm', ...flags],
    {
      writeFile: (_, contents) => void (bytes = contents as Uint8Array),
    },
  );
  if (error) throw new Error(stderr.toString(), { cause: error });
  return [
    '// prettier-ignore',
    `export const ${name}: readonly number[] = [`,
    ...`${bytes.join()},`.match(/.{1,108},/g)!,
    '];',
  ];
}
