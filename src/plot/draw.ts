// Hands a plot to Observable Plot, and makes the result fit to be saved as a file.
import * as Plot from '@observablehq/plot';
import { describe, PCAError } from '../errors.js';
import type { Layout } from './layout.js';
import { merged } from './options.js';
import { FONT_SIZE } from './theme.js';

/** What `Plot.plot` returns: an `<svg>`, or a `<figure>` around one if there is a title or a caption. */
export type Figure = ReturnType<typeof Plot.plot>;

/** XML forbids most control characters, and lacks the `&nbsp;` that HTML writes for a no-break space. */
const UNFIT_FOR_XML = /(?!\n)[\p{Cc}\u00a0\ufffe\uffff]/gu;

export function draw(layout: Layout, ours: Plot.PlotOptions, theirs: Plot.PlotOptions): Figure {
  const { style, ...all } = merged({ ...ours, marks: [ours.marks, layout.header] }, theirs);
  // Plot assigns text to the element's `style`, which linkedom does not allow.
  const isText = typeof style === 'string';
  const figure = Plot.plot({
    ...all,
    ...layout.size,
    style: isText ? null : style,
    document: documentOf(theirs),
  });
  // In a figure, Plot's own legends come before the plot.
  const svg = [figure, ...Array.from(figure.children)].filter(({ localName }) => localName === 'svg').at(-1)!;
  if (isText) svg.setAttribute('style', style);
  svg.setAttribute('font-size', `${FONT_SIZE}`);
  svg.setAttributeNS('http://www.w3.org/2000/xmlns/', 'xmlns', 'http://www.w3.org/2000/svg');
  cleanText(svg);
  return figure;
}

function documentOf({ document = globalThis.document }: Plot.PlotOptions): Document {
  if (document?.documentElement) return document;
  const problem =
    document === undefined
      ? 'There is no page to draw in'
      : `document must be a Document, but is ${describe(document)}`;
  throw new PCAError(
    'INVALID_OPTION',
    `${problem}. Pass the option document: parseHTML('<html></html>').document from linkedom, or new JSDOM().window.document from jsdom.`,
  );
}

function cleanText(parent: Node): void {
  for (let node = parent.firstChild; node; node = node.nextSibling) {
    if (node.nodeType === node.TEXT_NODE) node.nodeValue = node.nodeValue!.replace(UNFIT_FOR_XML, ' ');
    else cleanText(node);
  }
}
