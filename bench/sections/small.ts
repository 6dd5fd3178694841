import { PCA as MlPCA } from 'ml-pca';
import { kabschSync, PCA } from 'tfjs-pca';
import { useBackend } from '../backend.js';
import { printHeader, printRow, timed, times } from '../timing.js';
import { powerLaw, toRows } from '../workloads.js';

await useBackend('wasm');
const microseconds = async (call: () => unknown) => 1000 * (await timed(call, 1000)).ms;

async function compare(name: string, theirs: () => unknown, ours: () => unknown) {
  const [peer, own] = [await microseconds(theirs), await microseconds(ours)];
  printRow(name, peer, own, times(peer / own));
}

printHeader('Small calls, in microseconds', 'Call', 'ml-pca', 'tfjs-pca', 'Speed-up');
for (const [n, d] of [
  [150, 4],
  [178, 13],
  [1797, 64],
]) {
  const rows = toRows(powerLaw(n, d), d);
  await compare(
    `fit, ${n} × ${d}`,
    () => new MlPCA(rows),
    () => PCA.fit(rows),
  );
  const [peer, model] = [new MlPCA(rows), await PCA.fit(rows)];
  await compare(
    `transform, one sample of ${d}`,
    () => peer.predict([rows[0]]),
    () => model.transform(rows[0]),
  );
}
const [moving, target] = [1, 2].map((seed) => toRows(powerLaw(468, 3, seed), 3));
printRow('kabschSync, 468 × 3', 'none', await microseconds(() => kabschSync(moving, target)), '');
