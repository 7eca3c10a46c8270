import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { requiresThat } from '../../support/tools.ts';

/** The path of a program from this folder's package.json, which is installed on first use. */
export function hookManager(name) {
  const program = join(import.meta.dirname, 'node_modules/.bin', name);
  const install = ['install', '--no-package-lock', '--ignore-scripts', '--prefix', import.meta.dirname];
  if (!existsSync(program)) spawnSync('npm', install, { cwd: import.meta.dirname });
  requiresThat(existsSync(program), `npm could not install ${name}`);
  return program;
}
