// Where a table comes from: a bundled data set or the visitor's file.
import digitsUrl from '../../../test/data/digits.csv?url';
import irisUrl from '../../../test/data/iris.csv?url';
import wineUrl from '../../../test/data/wine.csv?url';
import { download } from './network.js';

export interface Source {
  title: string;
  /** Present for bundled data only. */
  credit?: string;
  /** Whether columns have different units, so that scaling should start switched on. */
  scale: boolean;
  read(signal: AbortSignal): Promise<string>;
}

const IRIS_SPECIES = ['setosa', 'versicolor', 'virginica'];

export const BUNDLED: Record<string, Source> = {
  digits: {
    title: 'Handwritten digits',
    credit: 'E. Alpaydin and C. Kaynak, UCI optical recognition of handwritten digits, test set',
    scale: false,
    read: (signal) => downloadText(digitsUrl, signal),
  },
  iris: {
    title: 'Iris flowers',
    credit: 'R. A. Fisher (1936)',
    scale: false,
    read: async (signal) => withSpecies(await downloadText(irisUrl, signal)),
  },
  wine: {
    title: 'Wine chemistry',
    credit: 'M. Forina et al., UCI Machine Learning Repository',
    scale: true,
    read: (signal) => downloadText(wineUrl, signal),
  },
};

export function fileSource(file: File): Source {
  const explain = (cause: unknown) => {
    throw new Error('The file could not be opened. If it has changed or moved, pick it again.', { cause });
  };
  return { title: file.name, scale: false, read: () => file.text().catch(explain) };
}

async function downloadText(url: string, signal: AbortSignal): Promise<string> {
  return (await download(url, 'The data set', signal)).text();
}

/** The file numbers the species in its last column. */
function withSpecies(text: string): string {
  return text.replace(/label$/m, 'species').replace(/\d$/gm, (digit) => IRIS_SPECIES[Number(digit)]);
}
