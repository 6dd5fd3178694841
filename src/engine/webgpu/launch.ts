// Runs this library's WGSL as tfjs kernels of the webgpu backend, so that it shares tfjs's buffers, batches and profiler.
import * as tf from '@tensorflow/tfjs-core';
import { runOwnKernel } from '../own-kernel.js';
import { type Layout, type View, viewOf } from './view.js';

/**
 * The code defines `fn main(thread: i32)` and writes to `result`. For an input x it may call `read_x(i, j)`, and it finds
 * its parameters in `uniforms`. All sizes are parameters, so one compilation serves every shape.
 */
export interface Shader<Parameter extends string = string> {
  readonly name: string;
  readonly threads: number;
  readonly inputs: readonly string[];
  readonly parameters: readonly Parameter[];
  readonly code: string;
}

export interface Launch<Parameter extends string = string> {
  /** Later inputs may be left out, if the shader will not read them. */
  readonly inputs: readonly View[];
  readonly parameters: Readonly<Record<Parameter, number>>;
  /** Some workgroups beyond these may run too, and must write nothing. */
  readonly workgroups: number;
  /** Numbers from the host, which the shader reads with `constant(at)`. */
  readonly constants?: Float32Array;
}

interface Call {
  readonly shader: Shader;
  readonly shape: [number, number];
  readonly launches: readonly Launch[];
}

/** What is used of tfjs's `WebGPUBackend`, which users of other backends need not install. */
interface Backend extends tf.KernelBackend {
  queue: { writeBuffer(buffer: object, byteOffset: number, data: Float32Array): void };
  tensorMap: { get(dataId: object): { resource: object } };
  makeTensorInfo(shape: number[], dtype: 'float32'): tf.TensorInfo;
  uploadToGPU(dataId: object): void;
  runWebGPUProgram(
    program: object,
    inputs: tf.TensorInfo[],
    dtype: 'float32',
    uniforms: { type: 'int32'; data: number[] }[],
    output: tf.TensorInfo,
  ): void;
}

/** WebGPU's default limit along one axis of a dispatch. */
const MOST_WORKGROUPS = 65_535;

/** Runs the launches, which together fill one new matrix. */
export function runShader<Parameter extends string>(
  shader: Shader<Parameter>,
  shape: [number, number],
  ...launches: Launch<Parameter>[]
): View {
  const tensors = launches.flatMap(({ inputs }) => inputs.map(({ tensor }) => tensor));
  const call: Call = { shader, shape, launches };
  const config = { kernelName: `Pca${shader.name}`, backendName: 'webgpu', kernelFunc };
  return viewOf(runOwnKernel(config, Object.fromEntries(tensors.entries()), call));
}

const kernelFunc: tf.KernelFunc = ({ backend, attrs }) => {
  const { shader, shape, launches } = attrs as unknown as Call;
  const output = (backend as Backend).makeTensorInfo(shape, 'float32');
  for (const launch of launches) dispatch(backend as Backend, shader, launch, output);
  return output;
};

function dispatch(backend: Backend, shader: Shader, launch: Launch, output: tf.TensorInfo): void {
  const views = shader.inputs.map((_, i) => launch.inputs[i] ?? launch.inputs[0]);
  const frames = views.flatMap(({ frame }) => (frame ? [frame.values] : []));
  const parts = [...new Set(launch.constants ? [launch.constants, ...frames] : frames)];
  const startOf = (part?: Float32Array) => lengthOf(parts.slice(0, parts.indexOf(part!)));
  const constants = parts.length > 0 ? written(backend, [lengthOf(parts)], parts) : undefined;

  const steps = ({ offset, rowStep, columnStep }: Layout, start = 0) => [start + offset, rowStep, columnStep];
  const uniforms = [
    ...views.flatMap((view) => [
      steps(view),
      view.frame ? steps(view.frame, startOf(view.frame.values)) : [-1, 0, 0],
    ]),
    ...shader.parameters.map((name) => [launch.parameters[name]]),
  ];
  // tfjs compiles again for a dispatch of one layer, and for inputs whose shapes match or broadcast. So none ever does.
  const layers = Math.max(2, Math.ceil(launch.workgroups / MOST_WORKGROUPS));
  const buffers = [...views.map(({ tensor }) => tensor), constants ?? views[0].tensor];
  backend.runWebGPUProgram(
    { ...programOf(shader), dispatch: [Math.ceil(launch.workgroups / layers), layers, 1] },
    buffers.map(({ dataId, dtype }) => ({ dataId, dtype, shape: [2] })),
    'float32',
    uniforms.map((data) => ({ type: 'int32', data })),
    output,
  );
  if (constants) backend.disposeData(constants.dataId);
}

function programOf({ name, threads, inputs, parameters, code }: Shader) {
  return {
    shaderKey: `Pca${name}`,
    workgroupSize: [threads, 1, 1],
    dispatchLayout: { x: [0, 1] },
    variableNames: [...inputs, 'constants'],
    get uniforms() {
      const layouts = inputs.map((input) => `${input}Layout: vec3<i32>, ${input}Frame: vec3<i32>,`);
      return [...layouts, ...parameters.map((parameter) => `${parameter}: i32,`)].join(' ');
    },
    getUserCode: () => CONSTANT + inputs.map(readerOf).join('') + code,
  };
}

/** Without constants, an input stands in for their buffer, and it may hold integers. */
const CONSTANT = 'fn constant(at: i32) -> f32 { return f32(constants[at]); }';

/** Even a float32 tensor may hold integers: tfjs casts them only as it reads them. */
function readerOf(input: string): string {
  return `
fn read_${input}(i: i32, j: i32) -> f32 {
  let value = f32(${input}[dot(uniforms.${input}Layout, vec3(1, i, j))]);
  if (uniforms.${input}Frame.x < 0) { return value; }
  let at = dot(uniforms.${input}Frame, vec3(1, i, j));
  return (value - constant(at)) * constant(at + 1);
}`;
}

function lengthOf(parts: Float32Array[]): number {
  return parts.reduce((total, part) => total + part.length, 0);
}

/** tfjs's own upload creates a staging buffer and breaks the compute pass, which costs as much as several launches. */
function written(backend: Backend, shape: number[], parts: Float32Array[]): tf.TensorInfo {
  const info = backend.makeTensorInfo(shape, 'float32');
  backend.uploadToGPU(info.dataId);
  const { resource } = backend.tensorMap.get(info.dataId);
  let byteOffset = 0;
  for (const part of parts) {
    backend.queue.writeBuffer(resource, byteOffset, part);
    byteOffset += part.byteLength;
  }
  return info;
}

export function uploaded(values: Float32Array, rows: number, columns: number): View {
  return viewOf(
    tf.engine().makeTensorFromTensorInfo(written(tf.backend() as Backend, [rows, columns], [values])),
  );
}
