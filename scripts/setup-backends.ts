// Sets up the backends that `npm ci` does not: tfjs-node, and Chromium for WebGL and WebGPU.
import { execFileSync, execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { findChromium, findOnPath } from './chromium.js';
import { describeObstacles, probeBackends, probeTfjsNode } from './probe.js';

// Older ones are slower; newer ones need a newer libstdc++ than Debian 12 has.
const LIBTENSORFLOW = '2.15.0';

const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tfjs-pca');
const nodeHeaders = join(dirname(process.execPath), '../include/node');

const run = (command: string, args: string[]) => execFileSync(command, args, { stdio: 'inherit' });
// npm and npx need a shell on Windows.
const shell = (line: string) => execSync(line, { stdio: 'inherit' });

function installLibtensorflow(): string {
  const prefix = join(cache, `libtensorflow-${LIBTENSORFLOW}`);
  // Written last, so that an interrupted install is done again.
  const complete = join(prefix, '.complete');
  if (!existsSync(complete)) {
    console.log(`Installing libtensorflow from conda-forge into ${prefix}`);
    rmSync(prefix, { recursive: true, force: true });
    const spec = `libtensorflow=${LIBTENSORFLOW}=cpu*`;
    run('micromamba', ['create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge', spec]);
    writeFileSync(complete, '');
  }
  return prefix;
}

function compileBinding(prefix: string) {
  console.log("Compiling tfjs-node's binding");
  const root = dirname(createRequire(import.meta.url).resolve('@tensorflow/tfjs-node/package.json'));
  const output = join(root, 'lib/napi-v8/tfjs_binding.node');
  mkdirSync(dirname(output), { recursive: true });
  run('c++', [
    ...['-std=c++17', '-O2', '-shared', '-fPIC', '-DNAPI_VERSION=8', '-DNODE_GYP_MODULE_NAME=tfjs_binding'],
    ...[`-I${nodeHeaders}`, `-I${prefix}/include`],
    ...[`${root}/binding/tfjs_backend.cc`, `${root}/binding/tfjs_binding.cc`],
    ...[`-L${prefix}/lib`, `-Wl,-rpath,${prefix}/lib`, '-ltensorflow', '-ltensorflow_framework'],
    ...['-o', output],
  ]);
}

function setUpTfjsNode() {
  if (!probeTfjsNode().tensorflow) return;
  const canCompile = process.platform === 'linux' && findOnPath('c++') && existsSync(nodeHeaders);
  if (canCompile && findOnPath('micromamba')) compileBinding(installLibtensorflow());
  else shell('npm rebuild @tensorflow/tfjs-node --ignore-scripts=false');
}

async function setUpChromium() {
  if (await findChromium()) return;
  // Debian only: Ubuntu's package of the same name is a stub for a snap.
  const debian =
    existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));
  if (debian && process.getuid?.() === 0) {
    shell('apt-get -qq update');
    shell('DEBIAN_FRONTEND=noninteractive apt-get -qq install chromium libvulkan1');
  } else {
    shell('npx playwright install --no-shell chromium');
  }
}

// One failure must not keep the other backends from being set up. The probe below has the last word.
for (const step of [setUpTfjsNode, setUpChromium]) {
  try {
    await step();
  } catch (error) {
    console.error(String(error));
  }
}

const obstacles = await probeBackends();
if (Object.keys(obstacles).length === 0) {
  console.log('tfjs-node, WebGL and WebGPU are ready.');
} else {
  console.error(`${describeObstacles(obstacles)}\ndocs/backends.md says what each needs.`);
  process.exitCode = 1;
}
