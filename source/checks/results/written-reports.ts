// The reports that a gate leaves in the project, in ignored folders too.

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const LARGEST_REPORT = 50_000_000;
const MOST_FOLDERS = 300;
const NO_REPORTS_INSIDE =
  /^(\.(?!build$)|(node_modules|src|vendor|venv|classes|debug|release|CMakeFiles|__pycache__)$)/;

/** When reports were asked for, by the clock of the file system, which lags ours. */
export function timeOfRequest(reportFolder: string): number {
  return statSync(join(reportFolder, 'request')).mtimeMs;
}

/**
 * Searches a limited number of folders, nearest first, because every test gate that prints no results pays for the
 * search.
 */
export function reportsWritten(root: string, since: number, name: RegExp): string[] {
  const folders = [root];
  const files = [];
  for (const folder of folders) {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && folders.length < MOST_FOLDERS && !NO_REPORTS_INSIDE.test(entry.name))
        folders.push(path);
      if (entry.isFile() && name.test(entry.name) && wasWritten(path, since)) files.push(path);
    }
  }
  return files;
}

/** An old file may be dated in the future, but the time of its last change cannot be set. */
function wasWritten(file: string, since: number): boolean {
  const { mtimeMs, ctimeMs } = statSync(file);
  return Math.min(mtimeMs, ctimeMs) >= since;
}

/** Empty if the file is too large to read. */
export function textOfReport(file: string): string {
  if (statSync(file).size > LARGEST_REPORT) return '';
  const bytes = readFileSync(file);
  return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes);
}
