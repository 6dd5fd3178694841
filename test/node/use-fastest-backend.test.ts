import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { probeTfjsNode } from '../../scripts/probe.js';
import { evaluate, FORMATS } from '../package/support.js';
import { projectWith, SCOPE } from './project.js';

const withTfjsNode = process.env.CI === 'true' || !probeTfjsNode().tensorflow;

function withBrokenTfjsNode(project: string, source: string) {
  mkdirSync(join(project, SCOPE, 'tfjs-node'));
  writeFileSync(join(project, SCOPE, 'tfjs-node/index.js'), source);
  return project;
}

const PREAMBLE = `
  const tf = await load('@tensorflow/tfjs-core');
  const { useFastestBackend } = await load('tfjs-pca/node');`;

const CHOOSE_AND_COMPUTE = `
  const names = [await useFastestBackend(), await useFastestBackend(), tf.getBackend()];
  const tensorsLeft = tf.memory().numTensors;
  // On tfjs-node, concat calls util.isArray and topk calls util.isNullOrUndefined.
  const largest = tf.topk(tf.concat([[1, 5], [3]]), 2).values.arraySync();
  return { names, tensorsLeft, largest };`;

const registering = (factory: string) => `
  const tf = require('@tensorflow/tfjs-core');
  tf.registerBackend('tensorflow', ${factory}, 3);`;

describe.each(FORMATS)('useFastestBackend as %s', (format) => {
  async function expectChoice(name: string, project: string, before = '') {
    expect(await evaluate(project, format, PREAMBLE + before + CHOOSE_AND_COMPUTE)).toEqual({
      names: [name, name, name],
      tensorsLeft: 0,
      largest: [5, 3],
    });
  }

  test.runIf(withTfjsNode)('prefers tfjs-node', async () => {
    await expectChoice('tensorflow', projectWith(['node', 'backend-wasm', 'backend-cpu']));
  });

  test.runIf(withTfjsNode)('repairs a tfjs-node loaded earlier, even without util.isArray', async () => {
    const before = `
      delete (await import('node:util')).default.isArray;
      await load('@tensorflow/tfjs-node');`;
    await expectChoice('tensorflow', projectWith(['node']), before);
  });

  test('takes wasm when tfjs-node is not installed', async () => {
    await expectChoice('wasm', projectWith(['backend-wasm', 'backend-cpu']));
  });

  test.each([
    ['does not load', "throw new Error('No binding');"],
    ['does not initialize', registering("() => { throw new Error('No library'); }")],
    [
      'cannot run a kernel',
      registering("() => new (require('@tensorflow/tfjs-backend-cpu').MathBackendCPU)()"),
    ],
  ])('takes wasm when tfjs-node %s', async (_, stub) => {
    await expectChoice('wasm', withBrokenTfjsNode(projectWith(['backend-wasm', 'backend-cpu']), stub));
  });

  test('takes cpu when nothing else is installed', async () => {
    await expectChoice('cpu', projectWith(['backend-cpu']));
  });

  test("throws the main entry's PCAError when no backend is installed", async () => {
    const body = `${PREAMBLE}
      const { PCAError } = await load('tfjs-pca');
      const error = await useFastestBackend().catch((error) => error);
      const { code, message, cause } = error;
      return { isPCAError: error instanceof PCAError, code, message, causes: cause.errors.length };`;
    expect(await evaluate(projectWith([]), format, body)).toEqual({
      isPCAError: true,
      code: 'NO_BACKEND',
      message: expect.stringContaining('@tensorflow/tfjs-backend-wasm'),
      causes: 3,
    });
  });
});
