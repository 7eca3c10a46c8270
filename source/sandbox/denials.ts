// Finds in a failed program's output what the sandbox kept from it.

import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, normalize } from 'node:path';
import type { Denial } from '../model/gates.ts';
import type { Environment } from '../processes/supervisor.ts';
import { isInside } from '../text/names.ts';
import { foldersAbove, inHome, withTilde } from '../text/paths.ts';
import { isToken } from './environment.ts';
import type { Rules } from './rules.ts';

const DENIED =
  /\bEACCES\b|\bEPERM\b|permission denied|operation not permitted|access (to the path .* )?is denied|AccessDeniedException|error while trying to (write to|create)/i;
/** A program goes on after these, so they are not why it failed. Go says the last two of a cache that it only reads. */
const HARMLESS = /^\W*(\S+\s+\W?){0,2}\w*warn(ing)?[\s:\]]|dconf-CRITICAL|go: (writing stat|failed to trim) cache/i;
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
/** These lie under HOME and hold the folders of many programs, so no grant should cover one of them whole. */
const SHARED_FOLDERS = ['.config', '.cache', '.local', '.local/share', '.local/state'].concat(
  ['', '/Application Support', '/Caches', '/Logs', '/Preferences'].map((name) => `Library${name}`),
);
const MAKES_FOLDER = /mkdir|makedirs|mkdtemp|director(y|ies)|\bdir\b/i;
/** Each of these changes the folder that holds the path, so a grant of the path itself would not do. */
const CHANGES_PARENT = /\b(rename|unlink|remove|rmdir|move|lock|mkdtemp|mkstemp|template|symlink|link)\b/i;
const PASSING_NAME = /XXX|\d{4}|\.lock$|(^|\.)te?mp([\d_.-]|\w{6}|$)/;

interface Confinement {
  /** Null if the program was not confined. */
  rules: Rules | null;
  /** The user's environment, and the program's. */
  own: Environment;
  given: Environment;
}

export function findDenial(output: string, { rules, own, given }: Confinement): Denial | null {
  const lines = output.split('\n').filter((line) => !HARMLESS.test(line));
  const program = rules && Object.keys(PROGRAMS).find((name) => lines.some((line) => PROGRAMS[name]?.test(line)));
  if (program) return { kind: 'program', subject: program, grant: null };
  const onPath = rules && deniedPath(lines, rules, own);
  if (onPath) return onPath;
  const words = new Set(lines.flatMap((line) => line.match(/\b[A-Z][A-Z\d]*_\w+/g) ?? []));
  const variable = Object.keys(own).find((name) => words.has(name) && isToken(name) && !(name in given));
  return variable ? { kind: 'env', subject: variable, grant: variable } : null;
}

function deniedPath(lines: string[], rules: Rules, env: Environment): Denial | null {
  const fromHome = (path: string) => withTilde(path, inHome(env));
  for (const [index, line] of lines.entries()) {
    if (!DENIED.test(line)) continue;
    // Cargo gives the path first, and its cause three lines further down.
    const text = /^\s+Permission denied \(os error/.test(line)
      ? lines.slice(Math.max(index - 3, 0), index).join()
      : line;
    const words = text.replace(PATH, '');
    // A refused connection names a socket, which no grant of a path would open.
    if (/connect/i.test(words)) continue;
    for (const path of pathsIn(text)) {
      const kind = rightLacking(path, rules, words);
      if (!kind) continue;
      const subject = fromHome(path);
      if (kind === 'read') return { kind, subject, grant: subject };
      // Python names the call only in its traceback.
      const isFolder = MAKES_FOLDER.test(
        /^PermissionError/.test(line) ? lines.slice(0, index).slice(-2).join() : words,
      );
      const grant = writeGrant(path, isFolder, CHANGES_PARENT.test(words), rules, env);
      const isNewFile = grant === path && !isFolder && !existsSync(path);
      return { kind, subject, grant: grant && fromHome(grant), ...(isNewFile && { isNewFile }) };
    }
  }
  return null;
}

/** A shell's complaint begins with its own name, and a copy's ends with the path that it writes to. */
function pathsIn(text: string): string[] {
  const afterNames = text.replace(/^\S+: (?=(line )?\d+: |.*\/)/, '');
  const paths = [...afterNames.matchAll(PATH)].map(([, quoted, bare]) => normalize(quoted ?? bare ?? ''));
  return paths.map((path) => path.replace(/(?<=.)\/$/, '')).reverse();
}

/** Null if the rules allow it, or if the user could not do it either. */
function rightLacking(path: string, { write, read, hide }: Rules, words: string): 'read' | 'write' | null {
  const nearest = nearestExisting(path);
  const real = realpathSync(nearest);
  if (isUnder(real, write)) return null;
  if (nearest === path && isUnder(real, hide) && !isUnder(real, read)) return 'read';
  return !/\b(spawn|exec)\b/i.test(words) && canWrite(real) ? 'write' : null;
}

/** Null if only a folder that is too wide to offer would do. */
function writeGrant(path: string, isFolder: boolean, changesParent: boolean, { hide }: Rules, env: Environment) {
  const shared = [...SHARED_FOLDERS.map((folder) => inHome(env, folder)), env.XDG_RUNTIME_DIR ?? []].flat();
  const kept = [...hide, ...(env.PATH?.split(delimiter) ?? [])];
  const isTooWide = (folder: string) =>
    folder === '/' ||
    shared.some((other) => isUnder(other, [folder])) ||
    kept.some((other) => other.startsWith(`${folder}/`));
  const parent = dirname(path);

  // A tool that keeps state will write more than this one path, so it gets all of its own folder.
  const isState = path.startsWith(inHome(env, '.')) || isUnder(path, shared);
  const own = isState && foldersAbove(path).findLast((folder) => !isTooWide(folder));
  if (own) return own;
  // Only the proof is kept from /tmp, where tests make and remove what they like.
  if (parent === '/tmp') return parent;
  const needsParent = changesParent || PASSING_NAME.test(basename(path));
  const standsAlone = statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? isFolder;
  if (!isTooWide(parent)) return standsAlone && !needsParent ? path : parent;
  return needsParent ? null : path;
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

function isUnder(path: string, folders: string[]): boolean {
  return folders.some((folder) => isInside(path, folder));
}

function canWrite(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
