import { lstatSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { FileError, hasCode } from '../errors.ts';
import { readText } from '../text/read-text.ts';

/** All or nothing. The file keeps its mode, and a symbolic link stays one. */
export function writeText(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic.sync(file, text);
  } catch (error) {
    const refuse = (message: string, mend: string) => new FileError([{ file, line: null, message, mend }]);
    if (hasCode(error, 'ENOSPC', 'EDQUOT')) throw refuse('the disk is full', 'Free some space');
    if (hasCode(error, 'EACCES', 'EPERM', 'EROFS')) throw refuse('this cannot be written', 'Make its folder writable');
    throw error;
  }
}

export function createText(file: string, text: string): void {
  if (!lstatSync(file, { throwIfNoEntry: false })) writeText(file, text);
}

/** Writes what `change` makes of the file as it is now, starting again if the user saves it meanwhile. */
export function changeText<T extends { text: string }>(file: string, change: (text: string | null) => T): T {
  for (;;) {
    const before = readText(file);
    const after = change(before);
    if (after.text === before) return after;
    if (readText(file) !== before) continue;
    writeText(file, after.text);
    return after;
  }
}
