import { cpSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { dataPaths, ensureDataFolder } from './data-folder.ts';
import type { Project } from './project.ts';

function newTrashFolder(project: Project): string {
  ensureDataFolder(project);
  return join(
    dataPaths(project).trash,
    new Date()
      .toISOString()
      .replace(/[-:.Z]/g, '')
      .replace('T', '_'),
  );
}

/** Copies those of the files that exist to a new folder under `trash/`, and returns it. */
export function backUp(project: Project, files: string[]): string {
  const folder = newTrashFolder(project);
  mkdirSync(folder, { recursive: true });
  for (const file of files.filter(existsSync))
    cpSync(file, join(folder, basename(file)), { recursive: true, dereference: true });
  return folder;
}

/** Moves those of the data folder's entries that exist. */
export function moveToTrash(project: Project, names: string[], folder = newTrashFolder(project)): void {
  for (const name of names.filter((entry) => existsSync(join(project.data, entry)))) {
    mkdirSync(folder, { recursive: true });
    renameSync(join(project.data, name), join(folder, name));
  }
}
