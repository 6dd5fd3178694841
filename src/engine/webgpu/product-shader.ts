// A workgroup forms one tile of a·bᵀ over one slice of the shared side. It stages both operands in its own memory, a few
// terms at a time, and each thread keeps 4 × 4 sums in registers.
import type { Shader } from './launch.js';

export const TILE_COLUMNS = 64;

/** The terms that are staged at a time. Two tiles of them take half of the 16 KiB that every device has. */
export const DEPTH = 16;

/** The terms that are added in order before their sum joins the total. */
export const RUN = 128;

export const MOST_ADDENDS = 3;

const PARAMETERS = [
  'rows',
  'columns',
  'terms',
  'sliceTerms',
  'tiles',
  'firstGroup',
  'endGroup',
  'isSymmetric',
  'addends',
] as const;

export type ProductParameter = (typeof PARAMETERS)[number];

/** Fills a stage with four vectors in each of its `lanes`. Neighbouring threads read neighbouring numbers, however the input is laid out. */
function staging(input: string, count: string, lanes: number, threads: number): string {
  return `
var<workgroup> staged_${input}: array<vec4<f32>, ${DEPTH * lanes}>;

fn stage_${input}(first: i32, start: i32, end: i32) {
  for (var at = i32(localIndex); at < ${DEPTH * lanes}; at += ${threads}) {
    let isAlongTerms = uniforms.${input}Layout.z == 1;
    let lane = select(at % ${lanes}, at / ${DEPTH}, isAlongTerms);
    let term = select(at / ${lanes}, at % ${DEPTH}, isAlongTerms);
    var four = vec4<f32>();
    ${[0, 1, 2, 3]
      .map((e) => {
        const vector = `first + lane + ${e * lanes}`;
        return `if (${vector} < uniforms.${count} && start + term < end) { four[${e}] = read_${input}(${vector}, start + term); }`;
      })
      .join('\n')}
    staged_${input}[term * ${lanes} + lane] = four;
  }
}`;
}

/** With addends, the constants are four weights for each row: one for the product, and one for each addend. */
export function productShader(tileRows: number): Shader<ProductParameter> {
  const [down, across] = [tileRows / 4, TILE_COLUMNS / 4];
  const threads = down * across;
  return {
    name: `Product${tileRows}`,
    threads,
    inputs: ['a', 'b', 'c', 'd', 'e'],
    parameters: PARAMETERS,
    code: `${staging('a', 'rows', down, threads)}${staging('b', 'columns', across, threads)}

fn tileAt(index: i32) -> vec2<i32> {
  if (uniforms.isSymmetric == 0) {
    let perRow = (uniforms.columns + ${TILE_COLUMNS - 1}) / ${TILE_COLUMNS};
    return vec2(index / perRow, index % perRow);
  }
  var tile = vec2(0, index);
  while (tile.y > tile.x) { tile = vec2(tile.x + 1, tile.y - tile.x - 1); }
  return tile;
}

fn withAddends(product: f32, i: i32, j: i32) -> f32 {
  if (uniforms.addends == 0) { return product; }
  var sum = constant(4 * i) * product + constant(4 * i + 1) * read_c(i, j);
  if (uniforms.addends > 1) { sum += constant(4 * i + 2) * read_d(i, j); }
  if (uniforms.addends > 2) { sum += constant(4 * i + 3) * read_e(i, j); }
  return sum;
}

fn main(thread: i32) {
  let group = uniforms.firstGroup + thread / ${threads};
  let tile = tileAt(group % uniforms.tiles);
  let corner = tile * vec2(${tileRows}, ${TILE_COLUMNS});
  let slice = group / uniforms.tiles;
  let start = slice * uniforms.sliceTerms;
  let end = min(start + uniforms.sliceTerms, uniforms.terms);
  let y = i32(localIndex) / ${across};
  let x = i32(localIndex) % ${across};

  var totals = mat4x4<f32>();
  for (var run = 0; run < uniforms.sliceTerms; run += ${RUN}) {
    var sums = mat4x4<f32>();
    for (var done = run; done < min(run + ${RUN}, uniforms.sliceTerms); done += ${DEPTH}) {
      stage_a(corner.x, start + done, end);
      stage_b(corner.y, start + done, end);
      workgroupBarrier();
      for (var term = 0; term < ${DEPTH}; term++) {
        let left = staged_a[term * ${down} + y];
        let right = staged_b[term * ${across} + x];
        sums += mat4x4(left.x * right, left.y * right, left.z * right, left.w * right);
      }
      workgroupBarrier();
    }
    totals += sums;
  }

  if (group >= uniforms.endGroup) { return; }
  let base = slice * uniforms.rows * uniforms.columns;
  for (var at = 0; at < 16; at++) {
    let i = corner.x + y + at / 4 * ${down};
    let j = corner.y + x + at % 4 * ${across};
    if (i >= uniforms.rows || j >= uniforms.columns) { continue; }
    let value = withAddends(totals[at / 4][at % 4], i, j);
    result[base + i * uniforms.columns + j] = value;
    if (uniforms.isSymmetric != 0 && tile.x != tile.y) { result[base + j * uniforms.columns + i] = value; }
  }
}`,
  };
}
