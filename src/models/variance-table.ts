/** One line for each component, as in R's `summary(prcomp(x))` turned on its side. */
export function varianceTable(
  variances: readonly number[],
  ratios: readonly number[],
  cumulative: readonly number[],
): string {
  const percent = (share: number) => `${(100 * share).toFixed(2)}%`;
  const lines = [
    ['Component', 'Std. dev.', 'Variance', 'Share', 'Cumulative'],
    ...variances.map((variance, i) => [
      `PC${i + 1}`,
      Math.sqrt(variance).toPrecision(5),
      variance.toPrecision(5),
      percent(ratios[i]),
      percent(cumulative[i]),
    ]),
  ];
  const widths = lines[0].map((_, j) => Math.max(...lines.map((cells) => cells[j].length)));
  const pad = (cell: string, j: number) => (j === 0 ? cell.padEnd(widths[j]) : cell.padStart(widths[j]));
  return lines.map((cells) => cells.map(pad).join('  ')).join('\n');
}
