import { writeFileSync } from 'node:fs';
import { hasCode } from '../errors.ts';

/** Writes the file only if nothing is there, not even a dangling link, and says whether it did. */
export function createFile(file: string, text: string): boolean {
  try {
    writeFileSync(file, text, { flag: 'wx' });
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
}
