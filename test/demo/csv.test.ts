import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { CsvError } from '../../examples/demo/src/csv/csv-error.js';
import { type ReadOptions, readTable } from '../../examples/demo/src/csv/read-table.js';
import { writeScores } from '../../examples/demo/src/csv/write-scores.js';

const CLEAN = 'height,mass,site\n1.5,1200.25,Köln\n-2,3,Paris\n0.25,4e3,Köln\n';
const ROWS = [
  [1.5, 1200.25],
  [-2, 3],
  [0.25, 4000],
];
const EUROPEAN = CLEAN.replaceAll(',', ';').replaceAll('.', ',');

const read = (file: string | Uint8Array, options?: ReadOptions) =>
  readTable(typeof file === 'string' ? Buffer.from(file) : file, options);

describe('the same table', () => {
  test.each([
    ['a clean file', CLEAN],
    ['a byte-order mark', `\uFEFF${CLEAN}`],
    ['semicolons', CLEAN.replaceAll(',', ';')],
    ['tabs', CLEAN.replaceAll(',', '\t')],
    ['decimal commas', EUROPEAN],
    ['quoted decimal commas', EUROPEAN.replace(/[^;\n]+/g, '"$&"').replaceAll(';', ',')],
    ['thousands grouped by commas', CLEAN.replace('1200.25', '"1,200.25"').replace('4e3', '"4,000"')],
    ['thousands grouped by points', EUROPEAN.replace('1200', '1.200').replace('4e3', '4.000')],
    ['thousands grouped by spaces', EUROPEAN.replace('1200', '1\u202F200')],
    ['a typographic minus', CLEAN.replace('-', '−')],
    ['Windows line ends', CLEAN.replaceAll('\n', '\r\n')],
    ['mixed line ends', CLEAN.replace('\n', '\r\n')],
    ['blank lines', `\n${EUROPEAN.replaceAll('\n', '\n\n;;\n')}`],
    ['padded cells', CLEAN.replaceAll(',', ' , ')],
    ['a separator after each line', CLEAN.replaceAll('\n', ',\n')],
  ])('from %s', (_, file) => {
    expect(read(file)).toEqual({
      columnNames: ['height', 'mass', 'site'],
      featureNames: ['height', 'mass'],
      rows: ROWS,
      label: { name: 'site', values: ['Köln', 'Paris', 'Köln'] },
      leftOut: [],
    });
  });
});

describe('a message that names the cause', () => {
  test.each<[string, string | Uint8Array, RegExp]>([
    ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), /not UTF-8/],
    ['UTF-16 without a mark', Buffer.from('a,b\n1,2\n3,4', 'utf16le'), /not UTF-8/],
    ['Windows-1252', Buffer.from(CLEAN, 'latin1'), /not UTF-8/],
    ['an empty file', '\n', /is empty/],
    ['a header alone', 'a,b\n', /at least 2 rows/],
    ['a missing cell after a blank line', 'a,b\n1,2\n\n3,\n5,6', /Line 4, column “b” is empty/],
    ['a column that is mostly missing', 'a,b,c\n1,2,NA\n3,4,NA\n5,7,1', /Line 2, column “c” holds “NA”/],
    ['a word among numbers', CLEAN.replace('-2', 'about 2'), /Line 3, column “height” holds “about 2”/],
    ['an overflow', CLEAN.replace('4e3', '4e999'), /“4e999”, which is not a finite number/],
    ['both decimal marks', 'a;b\n1.5;2\n3;4,5', /Line 3.*“4,5”.*decimal point/],
    ['a short line', 'a,b,c\n1,2,3\n4,5\n6,7,8', /has 3 cells, but line 3 .* has 2 cells/],
    ['a title', `Survey,,\n${CLEAN}`, /start on line 3.*remove titles/],
    ['an open quotation', CLEAN.replace('Paris', '"Paris'), /Line 3 .* quotation mark/],
    ['a row called Total', 'name,a,b\nx,1,2\ny,3,4\nTotal,4,6', /Line 4 holds totals/],
    ['a row of sums', 'a,b\n1,2\n3,4\n5,6\n7,9\n16,21', /Line 6 holds totals/],
    ['units in the cells', 'a,b\n1 kg,2 m\n3 kg,4 m', /2 columns of plain numbers.*1 kg/],
  ])('for %s', (_, file, message) => {
    expect(() => read(file)).toThrow(CsvError);
    expect(() => read(file)).toThrow(message);
  });
});

describe('an ambiguous file is read once the user has chosen', () => {
  test('the first line', () => {
    const file = '400,410\n1,2\n3,4';
    expect(() => read(file)).toThrow(/no header/);
    expect(read(file, { firstLine: 'names' }).featureNames).toEqual(['400', '410']);
    expect(read(file, { firstLine: 'data' }).rows).toEqual([
      [400, 410],
      [1, 2],
      [3, 4],
    ]);
  });

  test('the decimal mark', () => {
    const file = 'a;b\n1.234;2\n5;6';
    expect(() => read(file)).toThrow('“1.234” could be 1.234 or 1234');
    expect(read(file, { decimalMark: '.' }).rows[0]).toEqual([1.234, 2]);
    expect(read(file, { decimalMark: ',' }).rows[0]).toEqual([1234, 2]);
  });

  test('the separator', () => {
    const file = '5,1;3,5\n4,9;3,2';
    expect(() => read(file, { firstLine: 'data' })).toThrow(/Choose the separator/);
    expect(read(file, { firstLine: 'data', separator: ';' }).rows).toEqual([
      [5.1, 3.5],
      [4.9, 3.2],
    ]);
  });
});

describe('columns', () => {
  test('with the same name are both kept', () => {
    expect(read('x,x\n1,2\n3,4')).toMatchObject({
      featureNames: ['x', 'x (2)'],
      rows: [
        [1, 2],
        [3, 4],
      ],
    });
  });

  test('of text, dates and row numbers are left out and listed', () => {
    expect(read(',date,note,a,b\n0,45293,red,1,2\n1,45294,blue,3,4')).toMatchObject({
      featureNames: ['a', 'b'],
      leftOut: ['“column 1” (row identifiers)', '“date” (row identifiers)', '“note” (text such as “red”)'],
    });
  });

  test('can be chosen as the label, whose cells stay as typed', () => {
    const file = 'a,b,batch,label\n1,2,007,0\n3,4,008,1';
    expect(read(file).label?.name).toBe('label');
    expect(read(file, { labelColumn: 'batch' }).label?.values).toEqual(['007', '008']);
    expect(read(file, { labelColumn: null }).featureNames).toEqual(['a', 'b', 'batch', 'label']);
  });
});

test.each([
  ['iris', 150, 4],
  ['wine', 178, 13],
  ['digits', 1797, 64],
])('%s has %i labelled samples of %i features', (name, samples, features) => {
  const { rows, label } = read(readFileSync(new URL(`../data/${name}.csv`, import.meta.url)));
  expect([rows.length, rows[0].length, label?.values.length]).toEqual([samples, features, samples]);
});

test('written scores keep negative numbers and defuse formulas', () => {
  const csv = writeScores([[-1.5], [2], [3]], { name: '=1+1', values: ['@a', '+b\nc', 'd;=1'] });
  expect(Papa.parse(csv, { delimiter: ',' }).data).toEqual([
    ['PC1', "'=1+1"],
    ['-1.5', "'@a"],
    ['2', "'+b\nc"],
    ['3', 'd;=1'],
  ]);
  expect(csv).toContain('"d;=1"');
});
