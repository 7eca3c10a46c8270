// When the tests run as root, whatever could do harm runs as nobody.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { CLI } from './scratch.ts';

const NOBODY = 65534;
const CHECKOUT = resolve(import.meta.dirname, '../..');

/** Options for starting a process. */
export const UNPRIVILEGED = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

export function handOver(folder) {
  if (UNPRIVILEGED.uid) execFileSync('chown', ['-Rh', `${NOBODY}:${NOBODY}`, folder]);
}

/** Like `place.harness`. The package is copied into the scratch folder, since nobody may not reach the checkout. */
export function unprivilegedHarness(place, ...args) {
  const installed = join(place.base, 'package');
  const { files, optionalDependencies } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
  const native = Object.keys(optionalDependencies).map((name) => `node_modules/${name}`);
  for (const path of ['package.json', ...files, ...native].filter((path) => existsSync(join(CHECKOUT, path))))
    cpSync(path === 'dist' ? dirname(CLI) : join(CHECKOUT, path), join(installed, path), { recursive: true });
  handOver(place.base);
  const { NODE_COMPILE_CACHE, ...env } = place.env;
  const options = { ...UNPRIVILEGED, cwd: place.root, env, extendEnv: false, reject: false, stdin: 'ignore' };
  return execa(process.execPath, [join(installed, 'dist/cli.js'), ...args], options);
}
