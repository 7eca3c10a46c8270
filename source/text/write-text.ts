import { chmodSync, lstatSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { FileError, hasCode } from '../errors.ts';
import { readText } from './read-text.ts';

/**
 * Replaces a file of the user's, all or nothing. It keeps its mode, and a symbolic link stays one.
 * `mayReplace` is asked at the last moment, since flushing is slow. Returns its answer.
 */
export function writeText(file: string, text: string, mayReplace = () => true): boolean {
  const before = statSync(file, { throwIfNoEntry: false });
  const target = before ? realpathSync(file) : file;
  // Not write-file-atomic's random name: a kill would leave it in the checkout, where the next write takes this one up.
  const draft = join(dirname(target), `.${basename(target)}.harness-draft`);
  try {
    mkdirSync(dirname(target), { recursive: true });
    rmSync(draft, { force: true });
    writeFileSync(draft, text, { flag: 'wx', flush: true, mode: before?.mode });
    if (before) chmodSync(draft, before.mode);
    const isReplaced = mayReplace();
    if (isReplaced) renameSync(draft, target);
    else rmSync(draft);
    return isReplaced;
  } catch (error) {
    rmSync(draft, { force: true });
    const refuse = (message: string, fix: string) => new FileError([{ file, line: null, message, fix }]);
    if (hasCode(error, 'ENOSPC', 'EDQUOT')) throw refuse('the disk is full', 'Free some space');
    if (hasCode(error, 'EACCES', 'EPERM', 'EROFS')) throw refuse('this cannot be written', 'Make its folder writable');
    throw error;
  }
}

/** Writes the file only if nothing is there, not even a dangling link, and says whether it did. */
export function createText(file: string, text: string): boolean {
  if (lstatSync(file, { throwIfNoEntry: false })) return false;
  writeText(file, text);
  return true;
}

/** Writes what `change` makes of the file as it is now, starting again if the user saves it meanwhile. */
export function changeText<T extends { text: string }>(file: string, change: (text: string | null) => T): T {
  for (;;) {
    const before = readText(file);
    const after = change(before);
    if (after.text === before || writeText(file, after.text, () => readText(file) === before)) return after;
  }
}
