import * as Plot from '@observablehq/plot';
import * as tf from '@tensorflow/tfjs';
import { JSDOM } from 'jsdom';
import { parseHTML } from 'linkedom';
import { KernelPCA, PCA, Standardizer } from 'tfjs-pca';
import { controlLimits, rotate } from 'tfjs-pca/analysis';
import { biplot, controlChart, loadingsPlot, scoresPlot, screePlot } from 'tfjs-pca/plot';
import { describe, expect, test } from 'vitest';
import { digits, iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure, owned, tensorOf } from '../support/expectations.js';
import { dot, randomRows, tabulate } from '../support/planted.js';
import { sparseRows } from '../support/sparse.js';

const { document } = parseHTML('<html></html>');
const { window } = new JSDOM();

const species = iris.labels.map((label) => ['setosa', 'versicolor', 'virginica'][label]);
const pca = await PCA.fit(iris.rows, { featureNames: iris.names });
const two = pca.truncate(2);

const PLOTS = Object.entries({
  screePlot: (model, _, options) => screePlot(model, options),
  loadingsPlot: (model, _, options) => loadingsPlot(model, options),
  scoresPlot,
  biplot,
  controlChart,
} as Record<string, (model: any, x: any, options?: any) => any>);

const OUR_MARKS = 'circle, .loadings rect';

const all = (figure, selector: string): Element[] => [...figure.querySelectorAll(selector)];
const valuesOf = (figure, selector: string, name: string) =>
  all(figure, selector).map((element) => element.getAttribute(name)!);
/** Without the tooltips. */
const textsOf = (figure, selector: string) =>
  all(figure, selector).map((text) => text.firstChild!.textContent);
const legendOf = (figure) => textsOf(figure, '.legend text');
const fillsOf = (figure) => valuesOf(figure, '.scores > *', 'fill');
const rowsOf = (figure, group: string) =>
  all(figure, `.${group} title`).map((title) => Number(/\d+/.exec(title.textContent!)));

const unscaled = (figure, [x, y]: number[]) => [figure.scale('x').invert(x), figure.scale('y').invert(y)];
const pixelsOf = (figure, group = 'scores') =>
  all(figure, `.${group} circle`).map((circle) =>
    ['cx', 'cy'].map((name) => Number(circle.getAttribute(name))),
  );
const dotsOf = (figure) => pixelsOf(figure).map((pixels) => unscaled(figure, pixels));

/** Each arrow's name, and its shaft in pixels with y upwards. */
function arrowsOf(figure): Record<string, number[]> {
  const entries = all(figure, '[aria-label=arrow] path').map((path) => {
    const [x1, y1, x2, y2] = path
      .getAttribute('d')!
      .slice(1)
      .split(/[A-Z,]/)
      .map(Number);
    return [path.textContent, [x2 - x1, y1 - y2]];
  });
  return Object.fromEntries(entries);
}

/** The parser is strict, and throws where the text is not XML. */
function asFile(figure): Element {
  return new JSDOM(figure.outerHTML, { contentType: 'image/svg+xml' }).window.document.documentElement;
}

describe.each(PLOTS)('%s', (_, plot) => {
  test.each(Object.entries({ linkedom: document, jsdom: window.document }))(
    'is an SVG file with %s, in which any name stays text',
    async (_, document) => {
      const featureNames = ['<script>a</script>', '</title>&', 'no\u00a0break', 'bell\u0007]]>'];
      const model = await PCA.fit(iris.rows, { featureNames, nComponents: 2 });
      const color = iris.labels.map((label) => featureNames[label]);
      const extras = plot === scoresPlot || plot === biplot ? { color, ellipses: true } : {};
      const title = '<b>Iris</b>';
      const file = asFile(plot(model, iris.rows, { document, title, figure: false, ...extras }));
      expect([file.localName, file.namespaceURI]).toEqual(['svg', 'http://www.w3.org/2000/svg']);
      expect(all(file, 'script, b')).toEqual([]);
      expect(legendOf(file)[0]).toBe(title);
      expect(file.outerHTML).not.toMatch(/NaN|undefined/);
    },
  );

  test("merges the user's options with its own", () => {
    const plain = plot(two, iris.rows, { document });
    const marks = [Plot.frame({ className: 'mine' })];
    const options = { width: 300, height: 280, x: { label: 'Mine' }, style: { color: 'red' }, marks };
    const figure = plot(two, iris.rows, { document, ...options, title: 'Iris', marginLeft: undefined });
    const svg = figure.querySelector('svg');
    expect([plain.localName, figure.querySelector('h2').textContent]).toEqual(['svg', 'Iris']);
    expect([svg.getAttribute('viewBox'), svg.style.color]).toEqual(['0 0 300 280', 'red']);
    expect(svg.textContent).toContain('Mine');
    expect(all(svg, '.mine').length).toBeGreaterThan(0);
    expect(all(svg, OUR_MARKS).length).toBe(all(plain, OUR_MARKS).length);
  });

  test('takes a style as text', () => {
    expect(plot(two, iris.rows, { document, style: 'color: red' }).style.color).toBe('red');
  });

  test('says what is wrong', async () => {
    await expectFailure(() => plot(two, iris.rows), 'INVALID_OPTION', /no page.*linkedom.*jsdom/);
    await expectFailure(
      () => plot(two, iris.rows, { document: window }),
      'INVALID_OPTION',
      'must be a Document',
    );
    await expectFailure(() => plot(two, iris.rows, { document, width: 0 }), 'INVALID_OPTION', 'width');
    await expectFailure(() => plot(two, iris.rows, null), 'INVALID_OPTION', 'must be an object');
    await expectFailure(() => plot(PCA.fit(iris.rows), iris.rows, { document }), 'INVALID_INPUT', 'Await');
    const other = await Standardizer.fit(iris.rows);
    await expectFailure(() => plot(other, iris.rows, { document }), 'INVALID_INPUT', 'Standardizer');
  });

  test.each([1e-100, 1e100])('draws data of size %f as it does data of size 1', async (size) => {
    const rows = iris.rows.map((row) => row.map((value) => value * size));
    const file = asFile(plot(await PCA.fit(rows, { nComponents: 2 }), rows, { document }));
    expect(all(file, OUR_MARKS).length).toBe(all(plot(two, iris.rows, { document }), OUR_MARKS).length);
    expect(file.outerHTML).not.toMatch(/NaN|Infinity/);
    expect(textsOf(file, '[aria-label$="tick label"] text').filter((text) => text!.length > 12)).toEqual([]);
  });
});

describe('screePlot', () => {
  const heightsOf = (figure) =>
    valuesOf(figure, '[aria-label=rect] rect', 'y').map((y) => figure.scale('y').invert(Number(y)));

  test('draws the shares and their running total', () => {
    const figure = screePlot(pca, { document });
    expectClose(heightsOf(figure), pca.explainedVarianceRatio, 1e-9);
    const totals = valuesOf(figure, 'circle:not(.legend *)', 'cy').map((y) => figure.scale('y')!.invert!(+y));
    expectClose(totals, pca.cumulativeVarianceRatio, 1e-9);
    expect(textsOf(figure, 'tspan').slice(0, 2)).toEqual(['PC1', '(92.5%)']);
  });

  test('keeps its bars on a log scale', () => {
    const figure = screePlot(pca, { document, cumulative: false, y: { type: 'log' } });
    expectClose(heightsOf(figure), pca.explainedVarianceRatio, 1e-9);
    expect(all(figure, 'circle')).toEqual([]);
  });

  test('draws variances where there is no total, and refuses a model with neither', async () => {
    const { components, explainedVariance } = two;
    const figure = screePlot(PCA.fromComponents({ components, explainedVariance }), { document });
    expectClose(heightsOf(figure), explainedVariance, 1e-9);
    const bare = PCA.fromComponents({ components });
    await expectFailure(() => screePlot(bare, { document }), 'INVALID_MODEL', 'explainedVariance');
  });
});

describe('scoresPlot', () => {
  const scores = two.transform(iris.rows);
  const records = iris.rows.map((row, i) => ({
    ...Object.fromEntries(iris.names.map((name, j) => [name, row[j]])),
    species: species[i],
  }));
  const columns = Object.fromEntries(
    [...iris.names, 'species'].map((name) => [name, records.map((record) => record[name])]),
  );

  test('puts each row at its scores, under titles with the shares', () => {
    const figure = scoresPlot(pca, iris.rows, { document, components: [2, 0] });
    const expected = pca.transform(iris.rows).map((row) => [row[2], row[0]]);
    expectClose(dotsOf(figure), expected, 1e-3);
    expect(textsOf(figure, '[aria-label$="axis label"] text')).toEqual(['PC1 (92.5%)', 'PC3 (1.7%)']);
  });

  test.each(
    Object.entries({
      flat: { data: Float32Array.from(iris.rows.flat()), shape: [150, 4] },
      sparse: sparseRows(iris.rows),
      records,
      columns,
    }),
  )('takes %s data', (_, x: any) => expectClose(dotsOf(scoresPlot(pca, x, { document })), scores, 1e-3));

  test('takes one row', () => {
    expect(rowsOf(scoresPlot(pca, iris.rows[0], { document, ellipses: true }), 'scores')).toEqual([0]);
  });

  test('takes tensors, and leaves none behind', () => {
    const [x, color] = [tensorOf(iris.rows), owned(tf.tensor1d(iris.labels, 'int32'))];
    const before = tf.memory().numTensors;
    const figure = scoresPlot(pca, x, { document, color });
    expect(tf.memory().numTensors).toBe(before);
    expectClose(dotsOf(figure), scores, 1e-3);
    expect(legendOf(figure)).toEqual(['0', '1', '2']);
    const named = scoresPlot(pca, x, { document, color: owned(tf.tensor1d(species, 'string')) });
    expect(fillsOf(named)).toEqual(fillsOf(figure));
    expect(legendOf(scoresPlot(pca, x, { document, color: owned(tf.equal(color, 1)) }))).toEqual(['0', '1']);
  });

  test('colours by a list or by a field', () => {
    const byList = scoresPlot(pca, iris.rows, { document, color: species });
    expect(fillsOf(byList)).toEqual(species.map(byList.scale('color')!.apply));
    for (const x of [records, columns]) {
      const byField = scoresPlot(pca, x, { document, color: 'species' });
      expect(fillsOf(byField)).toEqual(fillsOf(byList));
      expect(legendOf(byField)).toEqual(['species', 'setosa', 'versicolor', 'virginica']);
    }
  });

  test('keeps labels with their rows when incomplete rows are dropped', async () => {
    const holed = iris.rows.map((row, i) => (i % 7 === 0 ? [NaN, ...row.slice(1)] : row));
    const model = await PCA.fit(holed, { missing: 'drop' });
    const figure = scoresPlot(model, holed, { document, color: species, ellipses: true });
    const kept = [...holed.keys()].filter((i) => i % 7 !== 0);
    expect(rowsOf(figure, 'scores')).toEqual(kept);
    expect(fillsOf(figure)).toEqual(kept.map((i) => figure.scale('color')!.apply(species[i])));
    expect(figure.outerHTML).not.toContain('NaN');
    await expectFailure(
      () => scoresPlot(model, [holed[0]], { document }),
      'INVALID_SHAPE',
      'no complete row',
    );
  });

  test('gives measurements a ramp, unless told otherwise', () => {
    const widths = iris.rows.map((row) => row[3]);
    const figure = scoresPlot(pca, iris.rows, { document, color: widths });
    expect([figure.scale('color')!.type, ...legendOf(figure)]).toEqual(['linear', '0.1', '2.5']);
    const forced = scoresPlot(pca, iris.rows, { document, color: { value: iris.labels, type: 'linear' } });
    expect(forced.scale('color')!.type).toBe('linear');
    const days = tabulate(150, (i) => new Date(Date.UTC(2024, 0, 1 + i)));
    const dated = scoresPlot(pca, iris.rows, { document, color: days });
    expect(legendOf(dated)).toEqual(['2024-01-01', '2024-05-29']);
    expect(new Set(fillsOf(dated)).size).toBeGreaterThan(100);
  });

  test("takes Plot's options for the colour scale", () => {
    const color = { value: species, range: ['red', 'green', 'blue'] };
    const figure = scoresPlot(pca, iris.rows, { document, color });
    expect([...new Set(fillsOf(figure))]).toEqual(color.range);
    expect(valuesOf(figure, '.legend path', 'fill')).toEqual(color.range);
    const [none, own] = [false, true].map((legend) =>
      scoresPlot(pca, iris.rows, { document, color: { ...color, legend } }),
    );
    expect([none.localName, legendOf(none), own.localName, legendOf(own)]).toEqual(['svg', [], 'figure', []]);
  });

  test('gives 40 groups a look each, and says what it did with the rest', () => {
    const color = tabulate(150, (i) => (i === 149 ? null : `group ${i % 45}`));
    const figure = scoresPlot(pca, iris.rows, { document, color });
    const looks = all(figure, '.scores > *').map(
      (mark) => mark.getAttribute('fill')! + mark.getAttribute('d'),
    );
    expect(new Set(looks.slice(0, 40)).size).toBe(40);
    expect(looks.slice(45, 90)).toEqual(looks.slice(0, 45));
    expect(looks).toHaveLength(150);
    expect(legendOf(figure).slice(-2)).toEqual(['group 39', '5 more, or no label']);
  });

  test.each([undefined, { type: 'linear' } as const])(
    'draws rows that all lack a value, with %o',
    (scale) => {
      const figure = scoresPlot(pca, iris.rows, {
        document,
        color: { ...scale, value: tabulate(150, () => NaN) },
      });
      expect(pixelsOf(figure)).toHaveLength(150);
    },
  );

  test('draws an ellipse for each group of three or more, without shrinking the dots to a speck', () => {
    const color = species.map((label, i) => (i < 2 ? 'pair' : i % 50 === 5 ? 'trio' : label));
    const figure = scoresPlot(pca, iris.rows, { document, color, ellipses: 0.99 });
    const strokes = ['setosa', 'trio', 'versicolor', 'virginica'].map(figure.scale('color')!.apply);
    expect(valuesOf(figure, '.ellipses path', 'stroke')).toEqual(strokes);
    const [low, high] = figure.scale('x')!.domain!;
    expect(high - low).toBeLessThan(15);
    expect(all(scoresPlot(pca, iris.rows, { document, ellipses: true }), '.ellipses path')).toHaveLength(1);
  });

  test('takes rotated, kernel and bare models', async () => {
    const kernel = await KernelPCA.fit(iris.rows, { nComponents: 2 });
    const bare = PCA.fromComponents({ components: two.components });
    for (const [model, title] of [
      [rotate(two), /^RC1 \(.*%\)$/],
      [kernel, /^PC1$/],
      [bare, /^PC1$/],
    ] as const) {
      const figure = scoresPlot(model, iris.rows, { document });
      expectClose(dotsOf(figure), model.transform(iris.rows), 1e-3);
      expect(textsOf(figure, '[aria-label="x-axis label"] text')[0]).toMatch(title);
    }
    await expectFailure(() => biplot(kernel as any, iris.rows, { document }), 'INVALID_INPUT', 'scoresPlot');
  });

  test.each([
    [{ color: species.slice(1) }, '150 rows, but has 149'],
    [{ color: 'kind' }, '"kind", which the data lacks'],
    [{ color: 3 }, 'must be an array'],
    [{ color: iris.rows }, 'color[0]'],
    [{ components: [0, 4] }, 'has 0 to 3, but got 4'],
    [{ components: [0, '1'] }, 'but got "1"'],
    [{ components: [1, 1] }, 'two different'],
    [{ ellipses: 95 }, 'between 0 and 1'],
  ])('refuses bad option %#', (options: any, message) =>
    expectFailure(() => scoresPlot(pca, iris.rows, { document, ...options }), 'INVALID_OPTION', message),
  );

  test('refuses a model of one component', () =>
    expectFailure(
      () => scoresPlot(pca.truncate(1), iris.rows, { document }),
      'INVALID_MODEL',
      '2 components',
    ));
});

describe('150,000 rows', async () => {
  const n = 150_000;
  const rows = randomRows(n, 3);
  rows[777] = [9, -9, 9];
  const model = PCA.fromComponents({
    components: [
      [1, 0, 0],
      [0, 1, 0],
    ],
    explainedVariance: [1, 1],
  });

  test('make a small scores plot that shows the outlier and every group', () => {
    const color = tabulate(n, (i) => (i < 5 ? 'rare' : i < n / 2 ? 'early' : 'late'));
    const figure = scoresPlot(model, rows, { document, color });
    expect(figure.outerHTML.length).toBeLessThan(600_000);
    expect(rowsOf(figure, 'scores')).toContain(777);
    expect(rowsOf(figure, 'scores').slice(-5).sort()).toEqual([0, 1, 2, 3, 4]);
    const onTop = fillsOf(figure).slice(-2000);
    const early = onTop.filter((fill) => fill === figure.scale('color')!.apply('early'));
    expectClose(early.length / onTop.length, 0.5, 0.05);
  });

  test('make a small control chart that counts them all', () => {
    const figure = controlChart(model, rows, { document, limits: { t2: 20, q: 20 } });
    const count = model.hotellingT2(rows).filter((t2) => t2 > 20).length;
    expect(figure.outerHTML.length).toBeLessThan(600_000);
    expect(rowsOf(figure, 'above').filter((row) => row === 777)).toHaveLength(2);
    expect(figure.textContent).toContain(`T² limit 20: ${count} of 150,000 above`);
  });
});

describe('biplot', () => {
  const cosine = (a: number[], b: number[]) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
  const centered = (values: number[]) =>
    values.map(
      (value) =>
        value -
        dot(
          values,
          values.map(() => 1),
        ) /
          values.length,
    );
  // Two components hold all of this data, so the picture is exact.
  const flat = randomRows(40, 2).map(([u, v]) => [5 * u, 4 * u + v, v - u, -2 * v]);
  const columns = tabulate(4, (j) => centered(flat.map((row) => row[j])));

  test.each([{}, { width: 300 }, { height: 200, marginLeft: 90 }, { x: { domain: [-4, 4] } }])(
    'has the correlations as cosines on the screen, with %o',
    async (options) => {
      const model = await PCA.fit(flat, { nComponents: 2 });
      for (const each of [model, rotate(model), await PCA.fit(flat, { whiten: true })]) {
        const arrows = arrowsOf(biplot(each, flat, { document, ...options }));
        const found = columns.map((_, i) => columns.map((_, j) => cosine(arrows[`x${i}`], arrows[`x${j}`])));
        const correlations = columns.map((a) => columns.map((b) => cosine(a, b)));
        expectClose(found, correlations, 1e-6);
      }
    },
  );

  test('gives the data back as the projections of dots on arrows', async () => {
    const model = await PCA.fit(flat, { nComponents: 2 });
    const { components, mean } = model;
    for (const each of [
      model,
      rotate(model, { method: 'promax' }),
      PCA.fromComponents({ components, mean }),
    ]) {
      const figure = biplot(each, flat, { document });
      const [arrows, dots] = [arrowsOf(figure), dotsOf(figure)];
      const projections = columns.flatMap((_, j) => dots.map((point) => dot(point, arrows[`x${j}`])));
      expectClose(cosine(projections, columns.flat()), 1, 1e-7);
    }
  });

  test('names all of a few columns, and draws the longest arrows of many', async () => {
    expect(textsOf(biplot(pca, iris.rows, { document }), '.names text').sort()).toEqual(
      [...iris.names].sort(),
    );
    const model = await PCA.fit(digits.rows, { nComponents: 2, featureNames: digits.names });
    const length = (j: number) => Math.hypot(...model.loadings.map((row) => row[j]));
    const longest = [...digits.names.keys()]
      .sort((a, b) => length(b) - length(a))
      .map((j) => digits.names[j]);
    const figure = biplot(model, digits.rows.slice(0, 100), { document });
    expect(Object.keys(arrowsOf(figure))).toEqual(longest.slice(0, 10));
    expect(legendOf(figure)).toEqual(['The 10 longest of 64 arrows']);
    expect(Object.keys(arrowsOf(biplot(pca, iris.rows, { document, arrows: 1 })))).toEqual(['petal_length']);
  });

  test('does not blow up the rounding in a null direction', async () => {
    const line = randomRows(20, 1).map(([u]) => [u, 3 * u]);
    const heights = pixelsOf(biplot(await PCA.fit(line), line, { document })).map(([, y]) => y);
    expect([heights.length, new Set(heights).size]).toEqual([20, 1]);
  });
});

describe('loadingsPlot', () => {
  const namesOf = (figure) => textsOf(figure, '[aria-label="y-axis tick label"] text');

  test('colours each cell by its loading or weight', () => {
    const rotated = rotate(two);
    for (const [model, values, matrix] of [
      [pca, undefined, pca.loadings],
      [pca, 'weights', pca.components],
      [rotated, undefined, rotated.loadings],
      [
        PCA.fromComponents({ components: two.components, featureNames: iris.names }),
        undefined,
        two.components,
      ],
    ] as const) {
      const figure = loadingsPlot(model, { document, values });
      expect(valuesOf(figure, '.loadings rect', 'fill')).toEqual(
        matrix.flat().map(figure.scale('color')!.apply),
      );
      expect(namesOf(figure)).toEqual(iris.names);
    }
  });

  test('writes the numbers in a colour that stands out', () => {
    const figure = loadingsPlot(pca, { document, components: [0] });
    const numbers = '[aria-label=text]:not(.legend) text';
    expect(textsOf(figure, numbers)).toEqual(['0.74', '−0.17', '1.76', '0.74']);
    expect(valuesOf(figure, numbers, 'fill')).toEqual(['black', 'black', 'white', 'black']);
  });

  test("shows part of a large model, with each component's strongest column, and says so", async () => {
    const model = await PCA.fit(randomRows(60, 784));
    const figure = loadingsPlot(model, { document, width: 300 });
    expect(legendOf(figure).slice(-2)).toEqual([
      'The first 5 of 60 components',
      'The 30 strongest of 784 columns',
    ]);
    const strongest = model.components.slice(0, 5).map((row) => `x${row.indexOf(Math.max(...row))}`);
    expect(namesOf(figure)).toEqual(expect.arrayContaining(strongest));
    const whole = loadingsPlot(model, { document, components: [59], maxColumns: Infinity });
    expect(all(whole, '.loadings rect')).toHaveLength(784);
    expect(namesOf(whole).length).toBeLessThan(70);
  });

  test('refuses what the model lacks', async () => {
    await expectFailure(() => loadingsPlot(two, { document, components: [2] }), 'INVALID_OPTION', '0 to 1');
    await expectFailure(() => loadingsPlot(rotate(two), { document, values: 'weights' }), 'INVALID_OPTION');
  });
});

describe('controlChart', async () => {
  const training = wine.rows.slice(0, 59);
  const model = await PCA.fit(training, { nComponents: 3, scale: true });
  const above = (values: number[], limit: number) => [...values.keys()].filter((row) => values[row] > limit);
  const flagged = (rows: number[][], { t2, q }) => [
    ...above(model.hotellingT2(rows), t2),
    ...above(model.reconstructionError(rows), q),
  ];

  test('marks the rows above limits of its own', () => {
    const figure = controlChart(model, training, { document, confidence: 0.8 });
    const expected = flagged(training, controlLimits(model, training, { confidence: 0.8 }));
    expect(expected.length).toBeGreaterThan(10);
    expect(rowsOf(figure, 'above')).toEqual(expected);
    expect(rowsOf(figure, 'within')).toHaveLength(2 * 59 - expected.length);
  });

  test('marks new rows above given limits, in arrays and tensors', () => {
    const limits = controlLimits(model, training);
    for (const x of [wine.rows, tensorOf(wine.rows)])
      expect(rowsOf(controlChart(owned(model), x, { document, limits }), 'above')).toEqual(
        flagged(wine.rows, limits),
      );
  });

  test('draws a row at the height that its axis gives', () => {
    const figure = controlChart(pca, iris.rows, { document });
    const top = Number(textsOf(figure, '[aria-label="y-axis tick label"] text').at(-1));
    const found = pixelsOf(figure, 'within').map((pixels) => unscaled(figure, pixels));
    const t2 = pca.hotellingT2(iris.rows);
    const expected = rowsOf(figure, 'within').map((row) => [row, t2[row] / top]);
    expectClose(found, expected, 2e-3);
  });

  test('has no Q for a full model, and no alarm where Q is only rounding', async () => {
    expect(all(controlChart(pca, iris.rows, { document }), '.limit line')).toHaveLength(1);
    const flat = randomRows(100, 2).map(([u, v]) => [u, v, u + v]);
    const figure = controlChart(await PCA.fit(flat, { nComponents: 2 }), flat, { document });
    expect(figure.textContent).toMatch(/Q limit \S+ 0 of 100 above/);
  });

  test('keeps the row numbers when incomplete rows are dropped', async () => {
    const holed = [[NaN, 1, 1, 1], ...iris.rows];
    const figure = controlChart(await PCA.fit(holed, { missing: 'drop', nComponents: 2 }), holed, {
      document,
    });
    const expected = rowsOf(controlChart(two, iris.rows, { document }), 'above').map((row) => row + 1);
    expect(rowsOf(figure, 'above')).toEqual(expected);
  });

  test.each([{ limits: { t2: 1 } }, { confidence: 95 }, { limits: { t2: 1, q: 1 }, confidence: 0.9 }])(
    'refuses %o',
    (options: any) =>
      expectFailure(() => controlChart(two, iris.rows, { document, ...options }), 'INVALID_OPTION'),
  );
});
