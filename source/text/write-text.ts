import {
  chmodSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { FileError, hasCode } from '../errors.ts';
import { readText } from './read-text.ts';

/**
 * Replaces a file of the user's, all or nothing. It keeps its mode, and a symbolic link stays one.
 * `mayReplace` is asked at the last moment, since flushing is slow. Returns whether the file was replaced.
 */
export function writeText(file: string, text: string, mayReplace?: () => boolean): boolean {
  const before = statSync(file, { throwIfNoEntry: false });
  const target = before ? realpathSync(file) : file;
  // The draft has a fixed name, unlike write-file-atomic's, so that the next write removes one that a kill has left in
  // the checkout.
  const draft = join(dirname(target), `.${basename(target)}.harness-draft`);
  try {
    mkdirSync(dirname(target), { recursive: true });
    rmSync(draft, { force: true });
    writeFileSync(draft, text, { flag: 'wx', flush: true, mode: before?.mode });
    if (before) chmodSync(draft, before.mode);
    return replace(target, draft, mayReplace);
  } catch (error) {
    const refuse = (message: string, fix: string) => new FileError([{ file, line: null, message, fix }]);
    if (hasCode(error, 'ENOSPC', 'EDQUOT')) throw refuse('the disk is full', 'Free some space');
    if (hasCode(error, 'EACCES', 'EPERM', 'EROFS')) throw refuse('this cannot be written', 'Make its folder writable');
    throw error;
  } finally {
    for (const own of [draft, keptName(target)]) rmSync(own, { force: true });
  }
}

function keptName(target: string): string {
  return join(dirname(target), `.${basename(target)}.replaced.harness-draft`);
}

/** The old file is kept under a second name, and is put back if the user saved into it after the last look. */
function replace(target: string, draft: string, mayReplace?: () => boolean): boolean {
  const kept = keptName(target);
  const before = mayReplace && link(target, kept) ? { bytes: readFileSync(kept), inode: statSync(kept).ino } : null;
  // Some editors save by putting a new file in the old one's place.
  if (mayReplace?.() === false || (before && statSync(target, { throwIfNoEntry: false })?.ino !== before.inode))
    return false;
  renameSync(draft, target);
  if (!before || readFileSync(kept).equals(before.bytes)) return true;
  renameSync(kept, target);
  return false;
}

function link(file: string, name: string): boolean {
  try {
    rmSync(name, { force: true });
    linkSync(file, name);
    return true;
  } catch {
    // The file is new, or its file system has no hard links.
    return false;
  }
}

/** Writes the file only if nothing is there, not even a dangling link, and says whether it did. */
export function createText(file: string, text: string): boolean {
  if (lstatSync(file, { throwIfNoEntry: false })) return false;
  writeText(file, text);
  return true;
}

/** Writes what `change` makes of the file as it is now, starting again if the user saves it meanwhile. Null writes nothing. */
export function changeText<T extends { text: string | null }>(file: string, change: (text: string | null) => T): T {
  for (;;) {
    const before = readText(file);
    const after = change(before);
    if (after.text === before || after.text === null) return after;
    if (writeText(file, after.text, () => readText(file) === before)) return after;
  }
}
