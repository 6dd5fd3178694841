// A workgroup forms one tile of a·bᵀ over one slice of the shared side. It stages both operands in its own memory, a few
// terms at a time, and each thread keeps 4 × 4 sums in registers. The next terms are fetched while those are multiplied.
import type { Shader } from './launch.js';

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

/**
 * The code by which a thread stages its share of an input. A stage has `lanes` sets of four vectors. Neighbouring threads
 * read neighbouring numbers, however the input is laid out. Vectors beyond the last repeat it, and their sums are dropped.
 */
function staging(x: string, first: string, count: string, lanes: number, threads: number) {
  const forEach = (line: (name: string, i: number) => string) =>
    Array.from({ length: (DEPTH * lanes) / threads }, (_, i) => line(`${x}${i}`, i)).join('\n');
  return {
    setUp: forEach(
      (name, i) => `
  let ${name} = placeOf(i32(localIndex) + ${i * threads}, ${lanes}, ${first}, ${count}, uniforms.${x}Layout, uniforms.${x}Frame);
  var next_${name} = fetch_${x}(${name}, start, end);`,
    ),
    store: forEach((name) => `staged_${x}[${name}.slot] = next_${name};`),
    fetch: forEach((name) => `next_${name} = fetch_${x}(${name}, start + done + ${DEPTH}, end);`),
    declarations: `
var<workgroup> staged_${x}: array<vec4<f32>, ${DEPTH * lanes}>;

fn fetch_${x}(place: Place, start: i32, end: i32) -> vec4<f32> {
  let term = start + place.term;
  if (term >= end) { return vec4<f32>(); }
  let at = place.starts + term * uniforms.${x}Layout.z;
  let values = vec4(f32(${x}[at.x]), f32(${x}[at.y]), f32(${x}[at.z]), f32(${x}[at.w]));
  if (uniforms.${x}Frame.z == 0) { return (values - place.shifts) * place.factors; }
  let pair = uniforms.${x}Frame.x + term * uniforms.${x}Frame.z;
  return (values - constant(pair)) * constant(pair + 1);
}`,
  };
}

/** With addends, the constants are four weights for each row: one for the product, and one for each addend. */
export function productShader([tileRows, tileColumns]: readonly [number, number]): Shader<ProductParameter> {
  const [down, across] = [tileRows / 4, tileColumns / 4];
  const threads = down * across;
  const a = staging('a', 'corner.x', 'uniforms.rows', down, threads);
  const b = staging('b', 'corner.y', 'uniforms.columns', across, threads);
  return {
    name: `Product${tileRows}x${tileColumns}`,
    threads,
    inputs: ['a', 'b', 'c', 'd', 'e'],
    parameters: PARAMETERS,
    code: `
struct Place { starts: vec4<i32>, shifts: vec4<f32>, factors: vec4<f32>, term: i32, slot: i32 }

fn placeOf(index: i32, lanes: i32, first: i32, count: i32, steps: vec3<i32>, frame: vec3<i32>) -> Place {
  let lane = select(index % lanes, index / ${DEPTH}, steps.z == 1);
  let term = select(index / lanes, index % ${DEPTH}, steps.z == 1);
  let vectors = min(first + lane + lanes * vec4(0, 1, 2, 3), vec4(count - 1));
  var place = Place(steps.x + vectors * steps.y, vec4(0.0), vec4(1.0), term, term * lanes + lane);
  if (frame.y != 0) {
    let at = frame.x + vectors * frame.y;
    place.shifts = vec4(constant(at.x), constant(at.y), constant(at.z), constant(at.w));
    place.factors = vec4(constant(at.x + 1), constant(at.y + 1), constant(at.z + 1), constant(at.w + 1));
  }
  return place;
}
${a.declarations}
${b.declarations}

fn tileAt(index: i32) -> vec2<i32> {
  if (uniforms.isSymmetric == 0) {
    let perRow = (uniforms.columns + ${tileColumns - 1}) / ${tileColumns};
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
  let corner = tile * vec2(${tileRows}, ${tileColumns});
  let slice = group / uniforms.tiles;
  let start = slice * uniforms.sliceTerms;
  let end = min(start + uniforms.sliceTerms, uniforms.terms);
  let y = i32(localIndex) / ${across};
  let x = i32(localIndex) % ${across};
  ${a.setUp}${b.setUp}

  var totals = mat4x4<f32>();
  for (var run = 0; run < uniforms.sliceTerms; run += ${RUN}) {
    var sums = mat4x4<f32>();
    for (var done = run; done < min(run + ${RUN}, uniforms.sliceTerms); done += ${DEPTH}) {
      ${a.store}${b.store}
      workgroupBarrier();
      ${a.fetch}${b.fetch}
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
