// How the page reads a visitor's file, in every browser.
import { describe, expect } from 'vitest';
import { european, IRIS, IRIS_FIRST_SCORES, IRIS_NAMES, IRIS_VARIANCES, withFirstColumn } from '../iris.js';
import { type DemoTest, PHONE, type Visit } from '../visit.js';

const roles = (visit: Visit) =>
  visit.page.$$eval('#preview tbody + tbody tr:first-child td', (cells) =>
    cells.map(({ className }) => className),
  );
const FOUR_MEASUREMENTS = Array(4).fill('measurement');

async function expectIris(visit: Visit): Promise<void> {
  await visit.succeed();
  expect(await visit.text('#shape')).toBe('150 samples × 4 measurements');
  expect(await visit.text('#scatter')).toContain('92.5%');
}

export function testTables(test: DemoTest): void {
  describe('a file', () => {
    test('has its counter left out of the fit, whatever its name, until one click', async ({ visit }) => {
      for (const name of ['sample_id', 'Nr', 'Pflanze']) {
        await visit.pickFile(withFirstColumn(IRIS, name));
        await expectIris(visit);
        expect(await roles(visit)).toEqual(['identifier', ...FOUR_MEASUREMENTS, 'label']);
        expect(await visit.text('#notes')).toContain(`Identifiers: “${name}” (a counter)`);
      }
      expect(await visit.press('#role-0-measurement')).toBe('');
      expect(await visit.text('#scatter')).toContain('99.9%');
      expect(await visit.focused()).toBe('role-0-measurement');
    });

    test('has a column of 0, 1, 2 taken as the label, or offered as it', async ({ visit }) => {
      for (const name of ['cluster', 'y']) {
        await visit.pickFile(IRIS.replace('label', name));
        await expectIris(visit);
        expect(await roles(visit)).toEqual([...FOUR_MEASUREMENTS, 'label']);
      }
      await visit.pickFile(withFirstColumn(IRIS, 'batch', (row) => row % 3));
      expect(await visit.text('#notes .doubt')).toMatch(/“batch” is fitted.*Use it as label/);
      await visit.press('#notes .doubt button');
      await expectIris(visit);
      expect(await roles(visit)).toEqual(['label', ...FOUR_MEASUREMENTS, 'ignored']);
      expect(await visit.focused()).toBe('role-0-label');
    });

    test('gives the clean result with a title or its separator above the header', async ({ visit }) => {
      for (const title of ['Messungen 2024;;;;', 'Messungen 2024', 'sep=;']) {
        await visit.pickFile(`${title}\n${european(IRIS)}`);
        await expectIris(visit);
        expect(await visit.count('#header-2:checked')).toBe(1);
      }
      expect((await visit.downloadModel()).explainedVariance).toEqual(IRIS_VARIANCES);
    });

    test('keeps its preview after an error, which one click there repairs', async ({ visit }) => {
      await visit.pickFile('400,415,470\n1,2,4\n3,5,4\n4,4,9');
      expect(await visit.text('#notes')).toContain('Line 1 is read as a sample');
      expect(await visit.press('#header-3')).toMatch(/at least 2 rows/);
      expect(await visit.press('#header-1')).toBe('');
      expect((await visit.downloadModel()).featureNames).toEqual(['400', '415', '470']);

      const file = withFirstColumn(IRIS, 'depth', (row) => (row === 40 ? 'deep' : row / 8));
      expect(await visit.pickFile(file)).toMatch(/^Line 41, column “depth” holds “deep”/);
      expect(await visit.isVisible('#results')).toBe(false);
      await visit.press('#role-0-ignored');
      await expectIris(visit);
    });

    test('has its missing cells counted, and works under each choice', async ({ visit }) => {
      const file = IRIS.replace('5.1,3.5,', 'NA,,').replace('4.7,3.2,1.3', '4.7,3.2,n/a');
      expect(await visit.pickFile(file)).toBe('');
      expect(await visit.text('#missing-count')).toBe('3 missing cells, in 2 rows');
      for (const missing of ['estimate', 'mean', 'drop']) {
        const isDropped = missing === 'drop';
        expect(await visit.choose('#missing', missing)).toBe('');
        expect(await visit.downloadModel()).toMatchObject({ missing, nSamples: isDropped ? 148 : 150 });
        const [, ...lines] = await visit.downloadScores();
        const unscored = [...lines.keys()].filter((row) => !Number.isFinite(parseFloat(lines[row][0])));
        expect([lines.length, unscored]).toEqual([150, isDropped ? [0, 2] : []]);

        expect(await visit.text('#restoration-error')).toMatch(isDropped ? /dropped/ : /^[\d.]+%.*filled/);
        expect(await visit.page.$eval('#results', (results) => results.innerHTML)).not.toContain('NaN');
        expect(await visit.press('#validate')).toBe('');
        expect(await visit.text('#verdict')).toMatch(/^Agrees/);
      }
    });

    test('gives scores that line up with it, and a model with its names', async ({ visit }) => {
      const lines = withFirstColumn(IRIS, 'Nr').replace(/0$/m, '-1').split('\n');
      lines.splice(2, 0, ',,,,,', '');
      await visit.pickFile(lines.join('\n'));
      const [names, ...scores] = await visit.downloadScores();
      expect(names).toEqual(['Nr', 'PC1', 'PC2', 'PC3', 'PC4', 'label']);
      expect(scores.map(([id]) => id)).toEqual(lines.slice(1).map((line) => line.split(',')[0]));
      expect(scores[0].map(Number)).toEqual([1, ...IRIS_FIRST_SCORES, -1]);
      expect((await visit.downloadModel()).featureNames).toEqual(IRIS_NAMES);
    });

    test('has its names and labels kept as text', async ({ visit }) => {
      const file =
        '<em>t</em>\n<em>a</em>,__proto__,label,<em>n</em>\n1,2,<em>x</em>,p\n3,5,=1+1,q\n4,4,red,r';
      expect(await visit.pickFile(file)).toBe('');
      expect(await visit.count('em')).toBe(0);
      expect(await visit.text('#preview')).toContain('<em>t</em>');
      expect(await visit.text('#notes')).toContain('<em>n</em>');
      expect(await visit.text('#components')).toContain('<em>a</em>');
      expect(await visit.text('#scatter')).toContain('<em>x</em>');
      const labels = (await visit.downloadScores()).map((line) => line.at(-1));
      expect(labels).toEqual(['label', '<em>x</em>', "'=1+1", 'red']);
    });

    test('of many columns can be steered on a phone', async ({ visit }) => {
      const line = (row: number) =>
        Array.from({ length: 1234 }, (_, column) => (row * column + column ** 2) % 97);
      const names = line(0).map((_, column) => `gene ${column + 1}`);
      const rows = ['a', 'b', 'a', 'b'].map((label, row) => `${line(row)},${label}`);
      await visit.page.setViewport(PHONE);
      expect(await visit.pickFile([`${names},tissue`, ...rows].join('\n'))).toBe('');
      await visit.press('#notes button');
      expect(await visit.isInSight('#role-1234-label')).toBe(true);
      expect(await visit.press('#role-1234-ignored')).toBe('');
      expect(await visit.text('#notes')).toContain('Ignored: “tissue”');
      expect(await visit.page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(
        PHONE.width,
      );
    });

    test('that cannot be fitted is explained in the words of the page', async ({ visit }) => {
      expect(await visit.pickFile('a,b\n1e200,2\n3e200,5\n-4e200,1')).toMatch(/Scale the columns/);
      expect(await visit.press('#scale')).toBe('');
      expect(await visit.pickFile('a,b,c\n1,,2\n,3,4\n5,7,')).toMatch(/^Dropping leaves 0 rows.*Fill/);
      expect(await visit.choose('#missing', 'mean')).toBe('');
      expect(await visit.pickFile('a,b\n1,2\n1,2')).toMatch(/same values/);
    });
  });
}
