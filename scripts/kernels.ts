// Compiles the AssemblyScript kernels. Their bytes are committed, so that running from source needs no build.
import { join } from 'node:path';
import asc from 'assemblyscript/asc';

const folder = join(import.meta.dirname, '../src/dense/kernels');

const ENTRIES = ['assembly/index.ts', 'assembly/strips.ts'];

export const BINARY_FILE = join(folder, 'binary.ts');

/** The text of the module that holds the bytes of both builds. */
export async function binaryModule(): Promise<string> {
  return [
    '// Written by `npm run build:kernels` from assembly/. Do not edit.',
    ...(await declaration('BINARIES', 'simd')),
    ...(await declaration('RELAXED_BINARIES', 'simd,relaxed-simd')),
    '',
  ].join('\n');
}

/** As decimal numbers the bytes need no decoder, and gzip better than base64. */
async function declaration(name: string, features: string): Promise<string[]> {
  const lines = ['// prettier-ignore', `export const ${name}: readonly (readonly number[])[] = [`];
  for (const entry of ENTRIES)
    lines.push('[', ...`${(await compiled(entry, features)).join()},`.match(/.{1,108},/g)!, '],');
  return [...lines, '];'];
}

async function compiled(entry: string, features: string): Promise<Uint8Array> {
  let bytes: Uint8Array = new Uint8Array();
  const flags = ['-O3', '--enable', features, '--runtime', 'stub', '--importMemory', '--noExportMemory'];
  const { error, stderr } = await asc.main([entry, '--baseDir', folder, '-o', 'out.wasm', ...flags], {
    writeFile: (_, contents) => void (bytes = contents as Uint8Array),
  });
  if (error) throw new Error(stderr.toString(), { cause: error });
  return bytes;
}
