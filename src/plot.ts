// `tfjs-pca/plot`: the usual pictures of a PCA, drawn by Observable Plot.
export { biplot, type BiplotOptions } from './plot/biplot.js';
export type { ColorOption, ColorValues } from './plot/coloring.js';
export { controlChart, type ControlChartOptions } from './plot/control-chart.js';
export type { Figure } from './plot/draw.js';
export { loadingsPlot, type LoadingsPlotOptions } from './plot/loadings-plot.js';
export { scoresPlot, type ScoresPlotOptions } from './plot/scores-plot.js';
export { screePlot, type ScreePlotOptions } from './plot/scree-plot.js';
