// Finds in a failed program's output what the sandbox kept from it.

import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, normalize } from 'node:path';
import type { Denial } from '../model/gates.ts';
import type { Environment } from '../processes/supervisor.ts';
import { isToken } from './environment.ts';
import { inHome } from './logins.ts';
import type { Rules } from './rules.ts';

const DENIED = /\bEACCES\b|\bEPERM\b|permission denied|operation not permitted|access (to the path .* )?is denied/i;
const WARNING = /^\W*(npm )?warn/i;
/** An absolute path: in quotes, where it may hold spaces, or bare. */
const PATH = /['"`‘](\/[^'"`’]+)['"`’]|(?<![\w./~-])(\/[^\s'"`’:,;()[\]]*[^\s'"`’:,;()[\].])/g;
/** What each program says when it cannot gain rights or make a sandbox of its own. */
const PROGRAMS: Record<string, RegExp> = {
  sudo: /sudo: .*("no new privileges"|effective uid is not 0)/,
  bwrap: /bwrap: .*(Operation not permitted|Permission denied)/,
  'a snap': /snap-confine|cannot (join|change) mount namespace/,
  Podman: /newuidmap: .*(Operation not permitted|Permission denied)/,
  "Chromium's own sandbox": /No usable sandbox|SUID sandbox helper|Failed to move to new namespace/,
  'sandbox-exec': /sandbox_apply: Operation not permitted/,
  'a move between folders, which this old kernel cannot allow': /Invalid cross-device link|\bEXDEV\b/,
};
/** A program's own folder lies in one of these, and no grant should cover them whole. */
const SHARED_FOLDERS = ['', '.config', '.local', '.local/share', '.local/state', 'Library/Application Support'];

interface Context {
  /** Null if the program was not confined. */
  rules: Rules | null;
  /** The user's environment, and the program's. */
  own: Environment;
  given: Environment;
}

export function findDenial(output: string, { rules, own, given }: Context): Denial | null {
  const lines = output.split('\n').filter((line) => !WARNING.test(line));
  const program = rules && Object.keys(PROGRAMS).find((name) => lines.some((line) => PROGRAMS[name]?.test(line)));
  if (program) return { kind: 'program', subject: program, grant: null };
  const onPath = rules && deniedPath(lines, rules, own);
  if (onPath) return onPath;
  const words = new Set(lines.flatMap((line) => line.match(/\b[A-Z][A-Z\d]*_\w+/g) ?? []));
  const variable = Object.keys(own).find((name) => words.has(name) && isToken(name) && !(name in given));
  return variable ? { kind: 'env', subject: variable, grant: variable } : null;
}

function deniedPath(lines: string[], rules: Rules, env: Environment): Denial | null {
  const fromHome = (path: string) => (isUnder(path, [inHome(env)]) ? `~${path.slice(inHome(env).length)}` : path);
  for (const [index, line] of lines.entries()) {
    // A refused connection names a socket, which no grant of a path would open.
    if (!DENIED.test(line) || /connect/i.test(line)) continue;
    // Cargo gives the path first, and its cause three lines further down.
    const text = /^\s+Permission denied \(os error/.test(line)
      ? lines.slice(Math.max(index - 3, 0), index).join()
      : line;
    for (const path of pathsIn(text)) {
      const kind = rightLacking(path, rules, text);
      if (!kind) continue;
      const grant = kind === 'read' ? path : folderToGrant(path, env, text);
      return { kind, subject: fromHome(path), grant: fromHome(grant) };
    }
  }
  return null;
}

/** A shell's complaint begins with its own name, and a copy's ends with the path that it writes to. */
function pathsIn(text: string): string[] {
  const afterNames = text.replace(/^\S+: (?=(line )?\d+: |.*\/)/, '');
  return [...afterNames.matchAll(PATH)].map(([, quoted, bare]) => normalize(quoted ?? bare ?? '')).reverse();
}

/** Null if the rules allow it, or if the user could not do it either. */
function rightLacking(path: string, { write, read, hide }: Rules, text: string): 'read' | 'write' | null {
  const nearest = nearestExisting(path);
  const real = realpathSync(nearest);
  if (isUnder(real, write)) return null;
  if (nearest === path && isUnder(real, hide) && !isUnder(real, read)) return 'read';
  return !/\b(spawn|exec)\b/i.test(text) && canWrite(real) ? 'write' : null;
}

function folderToGrant(path: string, env: Environment, text: string): string {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? /mkdir|directory/i.test(text);
  const isShared = dirname(path) === '/' || SHARED_FOLDERS.some((folder) => inHome(env, folder) === dirname(path));
  return isFolder || isShared ? path : dirname(path);
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

function isUnder(path: string, folders: string[]): boolean {
  return folders.some((folder) => path === folder || path.startsWith(`${folder}/`));
}

function canWrite(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
