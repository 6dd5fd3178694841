import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import type { DecimalMark } from '../../examples/demo/src/csv/cells.js';
import { CsvError } from '../../examples/demo/src/csv/csv-error.js';
import { layOut, withRole } from '../../examples/demo/src/csv/layout.js';
import { readSheet } from '../../examples/demo/src/csv/sheet.js';
import { readTable } from '../../examples/demo/src/csv/table.js';
import { writeScores } from '../../examples/demo/src/csv/write-scores.js';
import { european, IRIS, withFirstColumn } from './iris.js';

const CLEAN = 'height,mass,site\n1.5,1200.25,Köln\n-2,3,Paris\n0.25,4e3,Köln\n';
const EUROPEAN = european(CLEAN);
const SEEDED = { seed: 1, numRuns: 300 };

interface Choices {
  separator?: string;
  header?: number;
  decimalMark?: DecimalMark;
}

const layoutOf = (text: string, { separator, header }: Choices = {}) =>
  layOut(readSheet(text, separator), header);
const read = (text: string, choices: Choices = {}) => readTable(layoutOf(text, choices), choices.decimalMark);
const decoded = (text: string, encoding: BufferEncoding) =>
  new TextDecoder().decode(Buffer.from(text, encoding));
const cellsIn = (csv: string) => Papa.parse<string[]>(csv, { delimiter: ',' }).data;

describe('the same table', () => {
  test.each([
    ['a clean file', CLEAN],
    ['semicolons', CLEAN.replaceAll(',', ';')],
    ['tabs', CLEAN.replaceAll(',', '\t')],
    ['decimal commas', EUROPEAN],
    ['quoted decimal commas', EUROPEAN.replace(/[^;\n]+/g, '"$&"').replaceAll(';', ',')],
    ['thousands grouped by commas', CLEAN.replace('1200.25', '"1,200.25"').replace('4e3', '"4,000"')],
    ['thousands grouped by points', EUROPEAN.replace('1200', '1.200').replace('4e3', '4.000')],
    ['thousands grouped by spaces', EUROPEAN.replace('1200', '1\u202F200')],
    ['a typographic minus', CLEAN.replace('-', '−')],
    ['a negative in brackets', CLEAN.replace('-2', '(2)')],
    ['a trailing minus', CLEAN.replace('-2', '2-')],
    ['mixed line ends', CLEAN.replace('\n', '\r\n')],
    ['blank lines', `\n${EUROPEAN.replaceAll('\n', '\n\n;;\n')}`],
    ['padded cells', CLEAN.replaceAll(',', ' , ')],
    ['a separator after each line', CLEAN.replaceAll('\n', ',\n')],
    ['a stated separator', `sep= \n${CLEAN.replaceAll(',', ' ')}`],
    ['lines of remarks on top', `Survey,,\nYear,2024,\n# by hand\n\n${CLEAN}`],
    ['a line of units', CLEAN.replace('\n', '\nm,kg,\n')],
    ['a line of dashes', CLEAN.replace('\n', '\n-,-,\n')],
    ['totals and a note below', `${CLEAN}Total,5203.25,\n\nSource: our own`],
  ])('from %s', (_, file) => {
    expect(read(file)).toMatchObject({
      featureNames: ['height', 'mass'],
      rows: [
        [1.5, 1200.25],
        [-2, 3],
        [0.25, 4000],
      ],
      identifiers: [],
      label: { name: 'site', values: ['Köln', 'Paris', 'Köln'] },
    });
  });

  test('however it is saved, and its scores line up with the file', async () => {
    const value = fc.integer({ min: -99_999, max: 99_999 }).map((whole) => whole + 0.25);
    const tables = fc
      .integer({ min: 2, max: 6 })
      .chain((width) =>
        fc.array(fc.array(value, { minLength: width, maxLength: width }), { minLength: 4, maxLength: 20 }),
      );
    const styles = fc.record({
      marks: fc.constantFrom(',.', ';.', ';,', '\t.', '\t,', '|.'),
      title: fc.constantFrom([], ['Messungen 2024'], ['Run 7', '', 'Lab A']),
      padsTitle: fc.boolean(),
      lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
      blankAt: fc.nat(3),
      hole: fc.constantFrom('', 'NA', 'n/a', '#N/A', '?'),
    });
    const property = fc.property(tables, styles, (table, { marks: [separator, mark], ...style }) => {
      const rows = table.map((row, index) => (index === 1 ? [NaN, ...row.slice(1)] : row));
      const names = rows[0].map((_, column) => `v${column}`);
      const written = (value: number) =>
        Number.isNaN(value) ? style.hole : String(value).replace('.', mark);
      const body = rows.map((row, index) => [`s${index}`, ...row.map(written)]);
      body.splice(style.blankAt, 0, ['']);
      const titles = style.title.map((title) => [title, ...(style.padsTitle ? names.map(() => '') : [])]);
      const lines = [...titles, ['name', ...names], ...body];

      const found = read(lines.map((cells) => cells.join(separator)).join(style.lineEnd));
      expect(found).toMatchObject({ featureNames: names, rows, missingCells: 1 });
      const [, ...scores] = cellsIn(writeScores(found.rows, found));
      expect(scores.map(([id]) => id)).toEqual(body.map(([id]) => id));
    });
    await fc.assert(property, SEEDED);
  });
});

describe('a message that names the cause', () => {
  test.each([
    ['UTF-16', decoded(`\uFEFF${CLEAN}`, 'utf16le'), /not UTF-8/],
    ['Windows-1252', decoded(CLEAN, 'latin1'), /not UTF-8/],
    ['an empty file', '\n', /is empty/],
    ['a header alone', 'a,b\n', /at least 2 rows/],
    [
      'a word among numbers',
      `\n${CLEAN.replace('-2', 'about 2')}`,
      /Line 4, column “height” holds “about 2”/,
    ],
    ['an overflow', CLEAN.replace('4e3', '4e999'), /“4e999”, which is not a plain, finite number/],
    ['both decimal marks', 'a;b\n1.5;2\n3;4,5', /Line 3.*“4,5”.*decimal point/],
    ['a short line', 'a,b,c\n1,2,3\n4,5\n6,7,8', /has 3 cells, but line 3 .* has 2 cells/],
    ['a long line', 'a,b\n1,2\n4,5,5\n6,7', /has 2 cells, but line 3 .* has 3 cells/],
    ['an open quotation', CLEAN.replace('Paris', '"Paris'), /Line 3 .* quotation mark/],
    ['units in the cells', 'a,b,c\n1,7,2 kg\n3,9,4 kg', /column “c” holds “2 kg”/],
    ['values below a limit', 'a,b,c\n1,7,<0.1\n3,9,<0.1\n2,2,0.4', /column “c” holds “<0.1”/],
    ['amounts of money', 'a,b,c\n1,7,$2.50\n3,9,$4', /column “c” holds “\$2.50”/],
    ['cells that are not split', 'a b\n1 2\n3 5', /found 0.*choose the separator/],
  ])('for %s', (_, file, message) => {
    expect(() => read(file)).toThrow(CsvError);
    expect(() => read(file)).toThrow(message);
  });

  test('for any text that gives no table, which still has a layout to preview', async () => {
    const piece = fc.constantFrom(
      ...',,,;\t\n\n\n" ',
      '1',
      '2.5',
      '0',
      '-',
      'a',
      'NA',
      'Total',
      'sep=;',
      'id',
    );
    const property = fc.property(
      fc.string({ unit: piece, size: 'medium' }),
      fc.option(fc.nat(4)),
      (text, header) => {
        const layout = layoutOf(text, { header: header ?? undefined });
        try {
          const { rows, featureNames } = readTable(layout);
          expect(new Set(rows.map(({ length }) => length))).toEqual(new Set([featureNames.length]));
        } catch (error) {
          expect(error).toBeInstanceOf(CsvError);
        }
      },
    );
    await fc.assert(property, { ...SEEDED, numRuns: 2000 });
  });
});

describe('the header', () => {
  test.each([
    ['none above numbers', '5.1,3.5,a\n4.9,3,b', undefined, 2],
    ['none below a title', 'Survey,,\n5.1,3.5,1\n4.9,3,2', undefined, 2],
    ['wavelengths', '400,410,420\n1,2,4\n3,4,9', 1, 2],
    ['years beside a word', 'id,2001,2005\n1,2,4\n2,4,9', 1, 2],
    ['names above a first row with holes', 'a,b,c\n1,,\n2,4,9\n3,1,7', 1, 3],
  ])('is found: %s', (_, file, number, samples) => {
    const { header, body } = layoutOf(file);
    expect([header?.number, body.length]).toEqual([number, samples]);
  });

  test('can be chosen', () => {
    expect(read('7,3\n1,2\n3,4', { header: 1 }).featureNames).toEqual(['7', '3']);
    expect(read('400,410,420\n1,2,4\n3,4,9', { header: 0 }).rows).toHaveLength(3);
  });

  test('may repeat a name', () => {
    expect(read('x,x\n1,2\n3,4').featureNames).toEqual(['x', 'x (2)']);
  });
});

test('two columns with decimal commas are split at the semicolon, despite a title and a note', () => {
  expect(read('Messungen 2024\na;b\n5,1;3,5\n4,9;3,2\nQuelle: Labor 7').rows).toEqual([
    [5.1, 3.5],
    [4.9, 3.2],
  ]);
});

test('an ambiguous decimal mark is asked for', () => {
  const file = 'a;b\n1.234;2\n5;6';
  expect(() => read(file)).toThrow('“1.234” could be 1.234 or 1234');
  expect(read(file, { decimalMark: '.' }).rows[0]).toEqual([1.234, 2]);
  expect(read(file, { decimalMark: ',' }).rows[0]).toEqual([1234, 2]);
});

test('a last row of sums is skipped, but not a group called Average', () => {
  expect(read('a,b\n1,2\n3,4\n5,6\n7,9\n16,21').rows).toHaveLength(4);
  expect(read('rating,a,b\naverage,1,2\ngood,3,4\naverage,7,9').rows).toHaveLength(3);
});

describe('the role of a column beside iris', () => {
  const scattered = (row: number) => (row * 37) % 151;

  test.each<[string, string, (row: number) => unknown, string, string?]>([
    ['a counter', 'x', (row) => row + 1000, 'identifier'],
    ['a counter with gaps', 'x', (row) => row + Math.floor(row / 20), 'identifier'],
    ['a counter that starts again', 'x', (row) => row % 50, 'identifier'],
    ['repeated numbers under the name of an id', 'SubjectID', (row) => row % 40, 'identifier'],
    ['codes with leading zeros', 'x', (row) => String(scattered(row)).padStart(4, '0'), 'identifier'],
    ['long codes', 'x', (row) => 7_300_000 + 13 * scattered(row), 'identifier'],
    ['codes with letters', 'x', (row) => `P-${row}`, 'identifier'],
    ['dates', 'x', (row) => `${1 + (row % 3)}.01.2024`, 'identifier'],
    ['dates without separators', 'x', (row) => 20240101 + (row % 28), 'identifier'],
    ['dates as counts of days', 'Date', (row) => 45293 + (row % 9) / 2, 'identifier'],
    ['a second set of groups', 'x', (row) => 'abc'[row % 3], 'ignored'],
    ['nothing', 'x', () => 'NA', 'ignored'],
    ['whole numbers', 'age', (row) => 20 + (scattered(row) % 60), 'measurement'],
    ['sorted numbers', 'x', (row) => row / 4, 'measurement'],
    [
      'repeated numbers under the name of an index',
      'mass index',
      (row) => 18 + (scattered(row) % 20),
      'measurement',
    ],
    ['numbers with few cells', 'x', (row) => (row === 77 ? 1.5 : ''), 'measurement'],
    ['whole numbers that all differ', 'x', (row) => row ** 2, 'measurement', 'identifier'],
    ['a few whole numbers', 'x', (row) => row % 4, 'measurement', 'label'],
  ])('that holds %s', (_, name, cellOf, role, alternative) => {
    const [column] = layoutOf(withFirstColumn(IRIS, name, cellOf)).columns;
    expect([column.role, column.alternative]).toEqual([role, alternative]);
  });

  test('can be made the label, whose cells stay as typed', () => {
    const layout = withRole(layoutOf(withFirstColumn(IRIS, 'batch', () => '007')), 0, 'label');
    expect(readTable(layout)).toMatchObject({ label: { name: 'batch', values: Array(150).fill('007') } });
    expect(layout.columns[5].role).toBe('ignored');
  });
});

test.each([
  ['iris', 150, 4],
  ['wine', 178, 13],
  ['digits', 1797, 64],
])('%s has %i labelled samples of %i features, with none in doubt', (name, samples, features) => {
  const text = readFileSync(new URL(`../data/${name}.csv`, import.meta.url), 'utf8');
  for (const layout of [layoutOf(text), layoutOf(text.replace('label', 'y'))]) {
    const { rows, label } = readTable(layout);
    expect([rows.length, rows[0].length, label?.values.length]).toEqual([samples, features, samples]);
    expect(layout.columns.filter(({ alternative }) => alternative)).toEqual([]);
  }
});

describe('written scores', () => {
  test('keep numbers, and defuse formulas', () => {
    const kept = ['-1', '+3', '-1,5', '-2e-3', '-', 'd;=1'];
    const formulas = ['@a', '+b\nc', '-1+2', '-e1', '=1'];
    const cells = [...kept, ...formulas];
    const table = read(Papa.unparse([['a', 'b', '=label'], ...cells.map((cell) => [-1.5, 2, cell])]));
    const csv = writeScores(table.rows, table);
    expect(cellsIn(csv)).toEqual([
      ['PC1', 'PC2', "'=label"],
      ...[...kept, ...formulas.map((cell) => `'${cell}`)].map((cell) => ['-1.5', '2', cell]),
    ]);
    expect(csv).toContain('"d;=1"');
  });

  test('keep the line of a dropped row, even in a single column', () => {
    expect(writeScores([[1], [NaN], [2]], read('a,b\n1,2\n3,\n5,7'))).toBe('PC1\r\n1\r\n""\r\n2');
  });
});
