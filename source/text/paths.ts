// The folders above a path, and those under the user's home.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { isInside } from './names.ts';

const XDG_DEFAULTS = { CONFIG: '.config', CACHE: '.cache', DATA: '.local/share', STATE: '.local/state' };

/** The nearest comes first. The last is `/`, or `.` for a relative path. */
export function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...foldersAbove(parent)];
}

/** The folder and those above it, as far as the top of its repository. Outside a repository there are none. */
export function foldersUpToTop(folder: string, exists: (path: string) => boolean = existsSync): string[] {
  const folders = [folder, ...foldersAbove(folder)];
  return folders.slice(0, folders.findIndex((one) => exists(join(one, '.git'))) + 1);
}

export function inHome({ HOME }: NodeJS.ProcessEnv, ...path: string[]): string {
  return join(HOME || homedir(), ...path);
}

/** The XDG specification treats an empty variable as one that is not set. */
export function xdgFolder(env: NodeJS.ProcessEnv, kind: keyof typeof XDG_DEFAULTS, home = inHome(env)): string {
  return env[`XDG_${kind}_HOME`] || join(home, XDG_DEFAULTS[kind]);
}

/** Replaces a leading `~` with the home folder. */
export function withHome(path: string, home = homedir()): string {
  return path.replace(/^~(?=\/|$)/, () => home);
}

/** Replaces a leading home folder with `~`. */
export function withTilde(path: string, home = homedir()): string {
  return isInside(path, home) ? `~${path.slice(home.length)}` : path;
}
