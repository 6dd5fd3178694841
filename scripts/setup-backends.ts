// Sets up the backends that `npm ci` does not: tfjs-node, Chromium for WebGL and WebGPU, Firefox and Python.
import { execFileSync, execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { cache } from './cache.js';
import { findChromium, findOnPath } from './chromium.js';
import { findFirefox } from './firefox.js';
import { describeObstacles, probeBackends, probeTfjsNode } from './probe.js';
import { pythonPrefix } from './python.js';

// Older ones are slower; newer ones need a newer libstdc++ than Debian 12 has.
const LIBTENSORFLOW = '2.15.0';

const nodeHeaders = join(dirname(process.execPath), '../include/node');

const run = (command: string, args: string[]) => execFileSync(command, args, { stdio: 'inherit' });
// npm and npx need a shell on Windows.
const shell = (line: string) => execSync(line, { stdio: 'inherit' });

function installFromCondaForge(prefix: string, ...specs: string[]): string {
  // Written last, so that an interrupted install is done again.
  const complete = join(prefix, '.complete');
  if (!existsSync(complete)) {
    console.log(`Installing ${specs.join(' and ')} from conda-forge into ${prefix}`);
    rmSync(prefix, { recursive: true, force: true });
    run('micromamba', ['create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...specs]);
    writeFileSync(complete, '');
  }
  return prefix;
}

const installLibtensorflow = () =>
  installFromCondaForge(join(cache, `libtensorflow-${LIBTENSORFLOW}`), `libtensorflow=${LIBTENSORFLOW}=cpu*`);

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

/** False unless this is Debian, as root. Ubuntu's packages of the same names are stubs for snaps. */
function installWithApt(packages: string): boolean {
  const debian =
    existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));
  if (!debian || process.getuid?.() !== 0) return false;
  shell('apt-get -qq update');
  shell(`DEBIAN_FRONTEND=noninteractive apt-get -qq install ${packages}`);
  return true;
}

async function setUpChromium() {
  if (await findChromium()) return;
  if (!installWithApt('chromium libvulkan1')) shell('npx playwright install --no-shell chromium');
}

function setUpFirefox() {
  if (!findFirefox()) installWithApt('firefox-esr');
}

function setUpPython() {
  if (!process.env.PYTHON && findOnPath('micromamba'))
    installFromCondaForge(pythonPrefix, 'scikit-learn', 'safetensors');
}

// One failure must not keep the other backends from being set up. The probe below has the last word.
for (const step of [setUpTfjsNode, setUpChromium, setUpFirefox, setUpPython]) {
  try {
    await step();
  } catch (error) {
    console.error(String(error));
  }
}

const { firefox, python, ...obstacles } = await probeBackends();
if (firefox)
  console.warn('Firefox was not found, so its tests will not run. Install it, or set FIREFOX_PATH.');
if (python) console.warn(`${python}, so its tests will not run. Install micromamba, or set PYTHON.`);
if (Object.keys(obstacles).length === 0) {
  console.log('tfjs-node, WebGL and WebGPU are ready.');
} else {
  console.error(`${describeObstacles(obstacles)}\ndocs/contributing.md says what each needs.`);
  process.exitCode = 1;
}
