import { PCA as DruidPCA } from '@saehrimnir/druidjs';
import { PCA as MlPCA } from 'ml-pca';
import { PCA } from 'tfjs-pca';
import { useBackend } from '../backend.js';
import { loadData } from '../data-files.js';
import { truthOf } from '../python.js';
import { checkedError, geometricMean, printHeader, printRow, timed, times } from '../timing.js';
import { nameOf, SUBSETS, toRows } from '../workloads.js';

/** Past this many multiplications a peer takes minutes, and is far behind the other. */
const LONGEST_PEER_RUN = 5e9;

const hasWasm = process.argv[2] === 'wasm';
if (hasWasm) await useBackend('wasm');

printHeader(
  `Arrays of rows, ${hasWasm ? 'on wasm' : 'with no backend'}`,
  'Data',
  'DruidJS',
  'ml-pca',
  'tfjs-pca',
  'Error',
  'Speed-up',
);
const ratios = [];
for (const workload of SUBSETS) {
  const { rows: n, columns: d, k } = workload;
  const rows = toRows(loadData(workload), d);
  const druid =
    n * d * d > LONGEST_PEER_RUN
      ? undefined
      : await timed(() => new DruidPCA(rows, { d: k }).principal_components());
  const ml =
    druid && 4 * n * d * Math.min(n, d) > LONGEST_PEER_RUN ? undefined : await timed(() => new MlPCA(rows));
  const { ms, result } = await timed(() => PCA.fit(rows, { nComponents: k }));
  ratios.push(Math.min(druid?.ms ?? Infinity, ml?.ms ?? Infinity) / ms);
  printRow(
    nameOf(workload),
    druid?.ms ?? 'not run',
    ml?.ms ?? 'not run',
    ms,
    checkedError(result, truthOf(workload)),
    times(ratios.at(-1)!),
  );
}
printRow('Geometric mean', '', '', '', '', times(geometricMean(ratios)));
