// A board is one text. That of a folder is its Markdown files end to end, each after its name between two NULs.

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { FileError } from '../errors.ts';
import { MEGABYTE } from '../text/quantities.ts';
import { byName, readText } from '../text/read-text.ts';
import { changeText, writeText } from '../text/write-text.ts';

const LIMIT_MEGABYTES = 20;

export interface TextFile {
  name: string;
  text: string;
  /** Its offset in the folder's text. */
  start: number;
}

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** The names of the Markdown files in a folder, if it is one. */
export function filesIn(folder: string): string[] {
  return (isFolder(folder) ? readdirSync(folder) : []).filter((name) => /^[^.].*\.md$/.test(name));
}

/** The paths to watch for a change to the board. */
export function boardPaths(file: string): string[] {
  return [file, ...filesIn(file).map((name) => join(file, name))];
}

export function joinFiles(files: Omit<TextFile, 'start'>[]): string {
  return files.map(({ name, text }) => `\0${name}\0${text}`).join('');
}

export function splitFiles(joined: string): TextFile[] {
  return Array.from(joined.matchAll(/\0([^\0]*)\0([^\0]*)/g), ({ 1: name = '', 2: text = '', index }) => ({
    name,
    text,
    start: index + name.length + 2,
  }));
}

function readFolder(folder: string): string {
  const refuse = (file: string, message: string, fix: string) => new FileError([{ file, line: null, message, fix }]);
  let size = 0;
  const files = filesIn(folder)
    .sort(byName)
    .map((name) => {
      const text = readText(join(folder, name)) ?? '';
      if (text.includes('\0')) throw refuse(join(folder, name), 'this is not UTF-8 text', 'Save it as UTF-8');
      size += text.length;
      if (size > LIMIT_MEGABYTES * MEGABYTE)
        throw refuse(folder, `the tasks are larger than the limit of ${LIMIT_MEGABYTES} MB`, 'Archive some of them');
      return { name, text };
    });
  return joinFiles(files);
}

export function readBoardText(file: string): string {
  const text = isFolder(file) ? readFolder(file) : readText(file, LIMIT_MEGABYTES);
  if (text !== null) return text;
  throw new FileError([
    { file, line: null, message: 'the board is missing', fix: 'Restore it, or run `harness init`' },
  ]);
}

/** Of a folder, only the files that differ from `before` are written, and none is removed. */
export function writeBoardText(file: string, text: string, before = ''): void {
  if (!isFolder(file)) {
    writeText(file, text);
    return;
  }
  for (const changed of changedFiles(text, before)) writeText(join(file, changed.name), changed.text);
}

function changedFiles(text: string, before: string) {
  const known = new Map(splitFiles(before).map((old) => [old.name, old.text]));
  return splitFiles(text)
    .map((file) => ({ ...file, old: known.get(file.name) ?? null }))
    .filter((file) => file.text !== file.old);
}

/** Writes what `change` makes of the board as it is now, starting again if the user saves it meanwhile. */
export function changeBoardText<T extends { text: string }>(file: string, change: (text: string) => T): T {
  if (!isFolder(file)) return changeText(file, (text) => change(text ?? readBoardText(file)));
  for (;;) {
    const before = readFolder(file);
    const after = change(before);
    // The first write also shows that nothing else in the folder has changed, such as the ids that are taken.
    const isWritten = changedFiles(after.text, before).every(({ name, text, old }, index) =>
      writeText(join(file, name), text, () =>
        index === 0 ? readFolder(file) === before : readText(join(file, name)) === old,
      ),
    );
    if (isWritten) return after;
  }
}
