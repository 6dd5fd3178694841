// Global scopes of their own, which allow WebAssembly, forbid it or lack it, or lack other things.
import { createContext, runInContext } from 'node:vm';
import { expect, test } from 'vitest';
import { BINARIES } from '../../src/dense/kernels/binary.js';
import { expectExactRun, kernelRunScript } from '../support/hosts.js';

const script = await kernelRunScript();

function scopeWith(preamble: string, wasm = true) {
  const globals = { console, performance, setImmediate, TextEncoder };
  const scope = createContext(globals, { codeGeneration: { strings: false, wasm } });
  runInContext(`var self = this; ${preamble}`, scope);
  runInContext(script, scope);
  return (code: string) => runInContext(code, scope);
}

const RUN = 'kernelRun.runOnKernels()';

test('the kernels need no fetch, no decoder and no start-up call', async () => {
  expectExactRun(await scopeWith('')(RUN), true);
});

test('a host that forbids compiling WebAssembly gives the same answers', async () => {
  expectExactRun(await scopeWith('', false)(RUN), false);
});

test('so does one that has none', async () => {
  expectExactRun(await scopeWith('delete self.WebAssembly')(RUN), false);
});

test('so does one with no `performance` and no way to pause', async () => {
  expectExactRun(await scopeWith('delete self.performance; delete self.setImmediate')(RUN), true);
});

test('the kernels are compiled at their first use, and once', async () => {
  const run = scopeWith(`
    var sizes = [];
    WebAssembly.Module = new Proxy(WebAssembly.Module, {
      construct: (target, [bytes]) => (sizes.push(bytes.length), new target(bytes)),
    });`);
  // The package `long`, inside tfjs-core, compiles a few hundred bytes of its own.
  const compilations = () => run('sizes.filter((size) => size > 1000).length');
  expect(compilations()).toBe(0);
  await run(RUN);
  expect(compilations()).toBe(BINARIES.length);
});
