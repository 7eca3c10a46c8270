import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { FileError, hasCode } from '../errors.ts';
import { MEGABYTE } from './quantities.ts';

/** A user's file as text, with its BOM if it has one, or null if there is no such file. */
export function readText(file: string, limitMegabytes = 20): string | null {
  const refuse = (message: string, fix: string) => new FileError([{ file, line: null, message, fix }]);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return null;
  if (!stats.isFile()) throw refuse('this is not a file', 'Name a file');
  if (stats.size > limitMegabytes * MEGABYTE) {
    throw refuse(`the file is larger than the limit of ${limitMegabytes} MB`, 'Split or shorten it');
  }
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
  } catch (error) {
    if (hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA')) throw refuse('this is not UTF-8 text', 'Save it as UTF-8');
    throw error;
  }
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** Natural order: `9-a` before `10-b`. */
export function byName(one: string, other: string): number {
  const padded = (name: string) => name.replace(/\d+/g, (digits) => digits.padStart(20, '0'));
  return padded(one) < padded(other) ? -1 : 1;
}

/** The folders in `folder`, if it is one, in natural order. Links are left out. */
export function foldersIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort(byName)
    .map((name) => join(folder, name));
}
