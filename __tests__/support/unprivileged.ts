// When the tests run as root, whatever could do harm runs as nobody.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { CLI, scratch } from './scratch.ts';

const NOBODY = 65534;
const CHECKOUT = resolve(import.meta.dirname, '../..');

/** Options for starting a process. */
export const UNPRIVILEGED = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

export function handOver(folder) {
  if (UNPRIVILEGED.uid) execFileSync('chown', ['-Rh', `${NOBODY}:${NOBODY}`, folder]);
}

/** Copies the package into the scratch folder, since nobody may not reach the checkout. Returns the copy's folder. */
function install(place) {
  const installed = join(place.base, 'package');
  if (existsSync(installed)) return installed;
  const { files, optionalDependencies } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
  const native = Object.keys(optionalDependencies).map((name) => `node_modules/${name}`);
  const folders = files.map((pattern) => pattern.replace(/\/\*.*/, ''));
  const paths = ['package.json', relative(CHECKOUT, dirname(CLI)), ...folders, ...native];
  // Other tests are writing in this folder.
  const filter = (path) => path !== join(dirname(CLI), 'bytecode');
  for (const path of new Set(paths.filter((path) => existsSync(join(CHECKOUT, path)))))
    cpSync(join(CHECKOUT, path), join(installed, path), { recursive: true, filter });
  return installed;
}

function optionsIn(place) {
  handOver(place.base);
  const { NODE_COMPILE_CACHE, ...env } = place.env;
  return { ...UNPRIVILEGED, cwd: place.root, env };
}

function start(place, program, ...args) {
  const child = execa(program, args, { ...optionsIn(place), extendEnv: false, reject: false, stdin: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

/** Like `place.harness`. */
export function unprivilegedHarness(place, ...args) {
  return start(place, process.execPath, join(install(place), relative(CHECKOUT, CLI)), ...args);
}

/** A scratch project outside the temporary folder, which the sandbox leaves open. Its commands do not run as root. */
export function unprivileged(files = {}) {
  const place = scratch(files, { parent: UNPRIVILEGED.uid ? '/home' : homedir() });
  const git = (...args) =>
    execFileSync('git', args, { ...optionsIn(place), encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  return {
    ...place,
    installed: install(place),
    start: (...command) => start(place, ...command),
    harness: (...args) => unprivilegedHarness(place, ...args),
    git,
    commit(message = 'Start') {
      git('add', '-A');
      git('commit', '--allow-empty', '-qm', message);
    },
  };
}
