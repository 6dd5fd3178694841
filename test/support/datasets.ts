import Papa from 'papaparse';
import digitsCsv from '../data/digits.csv?raw';
import answers from '../data/expected.json';
import irisCsv from '../data/iris.csv?raw';
import wineCsv from '../data/wine.csv?raw';

function dataset(csv: string, expected) {
  const [header, ...lines] = Papa.parse<any[]>(csv, { dynamicTyping: true, skipEmptyLines: true }).data;
  return {
    names: header.slice(0, -1) as string[],
    rows: lines.map((line) => line.slice(0, -1)) as number[][],
    labels: lines.map((line) => line.at(-1)) as number[],
    expected,
  };
}

export const iris = dataset(irisCsv, answers.iris);
export const wine = dataset(wineCsv, answers.wine);
export const digits = dataset(digitsCsv, answers.digits);
export const DATASETS = Object.entries({ iris, wine, digits });
