// No straight line parts a ring from one around it, so PCA cannot. The first component of a Gaussian kernel does.
import assert from 'node:assert';
import { KernelPCA, PCA } from 'tfjs-pca';

/** Points on two wavy rings, with the inner one's at the even places. */
const rings = (count: number, turn: number) =>
  Array.from({ length: count }, (_, i) => {
    const radius = (i % 2 === 0 ? 0.3 : 1) + 0.05 * Math.sin(i * i);
    const angle = turn + (2 * Math.PI * i) / count;
    return [radius * Math.cos(angle), radius * Math.sin(angle)];
  });

/** The share of the points that the sign of the first score puts on the right ring. */
function shareParted(scores: number[][]) {
  const share = scores.filter(([score], i) => score > 0 === (i % 2 === 0)).length / scores.length;
  return Math.max(share, 1 - share);
}

const [training, fresh] = [rings(400, 0), rings(100, 1)];
const pca = await PCA.fit(training, { nComponents: 1 });
const kernelPca = await KernelPCA.fit(training, { nComponents: 1, kernel: 'rbf', gamma: 2 });

const [byPca, byKernel] = [shareParted(pca.transform(fresh)), shareParted(kernelPca.transform(fresh))];
console.log(`New points on the right ring: ${100 * byPca}% by PCA, ${100 * byKernel}% by kernel PCA.`);
assert(byPca < 0.6 && byKernel === 1);
