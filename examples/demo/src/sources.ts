// Where a table comes from: a bundled data set or the visitor's file.
import digitsUrl from '../../../test/data/digits.csv?url';
import irisUrl from '../../../test/data/iris.csv?url';
import wineUrl from '../../../test/data/wine.csv?url';

export interface Source {
  title: string;
  /** Present for bundled data only. */
  credit?: string;
  /** Whether columns have different units, so that scaling should start switched on. */
  scale: boolean;
  read(): Promise<ArrayBuffer>;
}

export const BUNDLED: Record<string, Source> = {
  digits: {
    title: 'Handwritten digits',
    credit: 'E. Alpaydin and C. Kaynak, UCI optical recognition of handwritten digits, test set',
    scale: false,
    read: () => download(digitsUrl),
  },
  iris: { title: 'Iris flowers', credit: 'R. A. Fisher (1936)', scale: false, read: () => download(irisUrl) },
  wine: {
    title: 'Wine chemistry',
    credit: 'M. Forina et al., UCI Machine Learning Repository',
    scale: true,
    read: () => download(wineUrl),
  },
};

export function fileSource(file: File): Source {
  return { title: file.name, scale: false, read: () => file.arrayBuffer() };
}

async function download(url: string): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The data set did not load (HTTP ${response.status}). Reload the page.`);
  return response.arrayBuffer();
}
