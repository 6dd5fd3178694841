// How a product is cut into tiles, slices and launches.
import type { Term } from '../engine.js';
import { columnSums } from './column-sums.js';
import { runShader } from './launch.js';
import { DEPTH, MOST_ADDENDS, productShader, RUN } from './product-shader.js';
import { transposed, type View } from './view.js';

/** Each size of tile is a shader of its own. */
const TILES = { square: [64, 64], thin: [16, 64], small: [16, 16] } as const;

/** A result with no more rows than this would leave most of a square tile empty. */
const MOST_THIN_ROWS = 32;

/** About as many workgroups as the largest GPUs run at once. */
const ENOUGH_WORKGROUPS = 1024;

/** A shared side up to this long is not worth the launch that sums its slices. */
const LONGEST_UNSLICED = 4096;

/** Runs of equal terms then round by at most 96 roundoffs in a slice, which with the sum of the slices is within `sumError`. */
const LONGEST_SLICE = 256 * RUN;

const SHORTEST_SLICE = 4 * RUN;

/** The most multiplications in a launch. A system resets a GPU that one launch holds for seconds. */
const LARGEST_LAUNCH = 2 ** 35;

/** What `weightedSum` adds to a product, and each row's weights for the product and for those. */
interface Epilogue {
  readonly addends: View[];
  readonly constants: Float32Array;
}

/** a·bᵀ. If a is b, only one of each pair of mirrored tiles is formed. */
export function rowProducts(a: View, b: View): View {
  if (b.rows < a.rows && b.rows <= MOST_THIN_ROWS) return transposed(rowProducts(b, a));
  return tiled(a, b);
}

/** a·bᵀ and one to three addends, each with its rows times its own weights, summed in one launch. */
export function weightedSum(a: View, b: View, weights: Float64Array, addends: Term<View>[]): View {
  const stride = 1 + MOST_ADDENDS;
  const constants = new Float32Array(stride * a.rows);
  [{ weights }, ...addends].forEach((term, t) =>
    term.weights.forEach((weight, i) => (constants[stride * i + t] = weight)),
  );
  return tiled(a, b, { addends: addends.map(({ operand }) => operand), constants });
}

function tileFor(rows: number, columns: number, terms: number) {
  if (rows > MOST_THIN_ROWS) return TILES.square;
  // Only long sums, as over an image's pixels, repay one more shader.
  return columns <= TILES.small[1] && terms > LONGEST_UNSLICED ? TILES.small : TILES.thin;
}

function tiled(a: View, b: View, epilogue?: Epilogue): View {
  const [rows, columns, terms] = [a.rows, b.rows, a.columns];
  const tile = tileFor(rows, columns, terms);
  const [tileRows, tileColumns] = tile;
  const isSymmetric = a === b && tile === TILES.square && !epilogue;
  const [down, across] = [Math.ceil(rows / tileRows), Math.ceil(columns / tileColumns)];
  const tiles = isSymmetric ? (down * (down + 1)) / 2 : down * across;

  const busy = Math.min(Math.ceil(ENOUGH_WORKGROUPS / tiles), Math.floor(terms / SHORTEST_SLICE));
  const wanted = epilogue || terms <= LONGEST_UNSLICED ? 1 : Math.max(busy, Math.ceil(terms / LONGEST_SLICE));
  const sliceTerms = DEPTH * Math.ceil(terms / wanted / DEPTH);
  const slices = wanted === 1 ? 1 : Math.ceil(terms / sliceTerms);

  const { addends = [], constants } = epilogue ?? {};
  const common = {
    rows,
    columns,
    terms,
    sliceTerms,
    tiles,
    isSymmetric: +isSymmetric,
    addends: addends.length,
  };
  const groups = tiles * slices;
  const groupsPerLaunch = Math.ceil(LARGEST_LAUNCH / (tileRows * tileColumns * Math.max(sliceTerms, 1)));
  const launches = [];
  for (let firstGroup = 0; firstGroup < groups; firstGroup += groupsPerLaunch) {
    const endGroup = Math.min(groups, firstGroup + groupsPerLaunch);
    const parameters = { ...common, firstGroup, endGroup };
    launches.push({ inputs: [a, b, ...addends], constants, parameters, workgroups: endGroup - firstGroup });
  }
  const partial = runShader(productShader(tile), [slices, rows * columns], ...launches);
  return { ...(slices === 1 ? partial : columnSums(partial)), rows, columns, rowStep: columns };
}
