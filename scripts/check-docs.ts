// Type-checks every TypeScript snippet in the manual against the source, and checks the manual's links.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { tsc } from './tsc.js';

const FOLDER = '.cache/snippets';

/** What a snippet may use without making it. */
const GIVEN = `
declare const tf: typeof import('@tensorflow/tfjs');
declare const x: import('@tensorflow/tfjs').Tensor2D;
declare const rows: number[][];
declare const pca: import('tfjs-pca').PCA;`;

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
writeFileSync(join(FOLDER, 'given.d.ts'), GIVEN);
writeFileSync(
  join(FOLDER, 'tsconfig.json'),
  JSON.stringify({ extends: '../../tsconfig.json', include: ['*.ts'] }),
);

const pages = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name)),
];
for (const page of pages) {
  const text = readFileSync(page, 'utf8');
  for (const { index, 1: code } of text.matchAll(/^```ts\n(.*?)^```/gms)) {
    // Padded, so that an error's line number is the page's.
    const line = text.slice(0, index).split('\n').length;
    writeFileSync(join(FOLDER, `${basename(page)}-${line}.ts`), `${'\n'.repeat(line)}${code}export {};\n`);
  }
  for (const [, link, file, anchor] of text.matchAll(/\]\((?!https?:)(([^)#]*)#?([^)]*))/g)) {
    const target = file ? join(dirname(page), file) : page;
    if (!existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)))
      throw new Error(`${page} links to ${link}, which is missing.`);
  }
}
tsc('-p', FOLDER);

function anchorsOf(page: string): string[] {
  return Array.from(readFileSync(page, 'utf8').matchAll(/^#+ (.+)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}
