// An agent's own settings, read only to learn what its user and their administrator have chosen.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A file that is missing or cannot be read is empty, as it is to the agent. */
export function settingsTextOf(file: string): string {
  try {
    return readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  } catch {
    return '';
  }
}

export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder)
      .sort()
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** The values of an option, given as `--name value` or as `--name=value`. */
export function optionValues(args: string[], name: string): string[] {
  return args.flatMap((word, index) => {
    if (word.startsWith(`${name}=`)) return [word.slice(name.length + 1)];
    return word === name ? args.slice(index + 1, index + 2) : [];
  });
}
