import { relative, resolve } from 'node:path';
import type { Entry } from '../model/events.ts';
import type { Project } from './project.ts';

// The journal names the project's files from its root, so that a run goes on after the folder is moved or copied.

export function toStored({ root }: Project, entry: Entry): Entry {
  return mapPaths(entry, (path) => (path.startsWith(`${root}/`) ? relative(root, path) : path));
}

export function fromStored({ root }: Project, entry: Entry): Entry {
  return mapPaths(entry, (path) => resolve(root, path));
}

function mapPaths(entry: Entry, map: (path: string) => string): Entry {
  if (!('options' in entry)) return entry;
  const { board, configFile, references } = entry.options;
  const paths = {
    board: board && map(board),
    configFile: configFile && map(configFile),
    references: references.map(map),
  };
  return { ...entry, options: { ...entry.options, ...paths } };
}
