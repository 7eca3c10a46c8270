// What a run needs to go on has a spare in the repository's git folder. That is out of reach of `git clean`, moves
// with the project, and is not in a new clone. The project's own files always win over their spares.

import type { Stats } from 'node:fs';
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { safeName } from '../text/names.ts';
import { DATA_FOLDER, type Project } from './project.ts';
import { replaceFile } from './replace-file.ts';

/** These are ours, so they have a spare whenever they exist. The user's files have one only while a run needs them. */
const OWN_FILES = ['.gitignore', 'config.yaml', 'location.json', 'plan/final_plan.md'].map((name) =>
  join(DATA_FOLDER, name),
);

const statOf = (file: string) => statSync(file, { throwIfNoEntry: false });

/** Found without starting git, which would double the time of `status`. A worktree has a git folder of its own. */
export function findRepository(folder: string): { top: string; gitFolder: string } | null {
  const entry = join(folder, '.git');
  if (!existsSync(entry)) return dirname(folder) === folder ? null : findRepository(dirname(folder));
  const named = statSync(entry).isFile() ? /^gitdir: (.+)/.exec(readFileSync(entry, 'utf8'))?.[1] : entry;
  const gitFolder = named && resolve(folder, named);
  return gitFolder && existsSync(join(gitFolder, 'HEAD')) ? { top: folder, gitFolder } : null;
}

function placeOfSpare(root: string): { folder: string; isTop: boolean } | null {
  const repository = findRepository(root);
  if (!repository) return null;
  const path = relative(repository.top, root);
  const name = path === '' ? 'top' : `in-${safeName(path)}`;
  return { folder: join(repository.gitFolder, 'harness', name), isTop: path === '' };
}

/** Null if the project has no spare. */
export function spareFolder({ root }: Project): string | null {
  const folder = placeOfSpare(root)?.folder;
  return folder !== undefined && existsSync(folder) ? folder : null;
}

/** The repository around a subfolder may be the user's dotfiles, so it gets a spare only if `isInRepository`. */
export function createSpare(project: Project, { isInRepository = false } = {}): void {
  const place = placeOfSpare(project.root);
  if (place && (place.isTop || isInRepository))
    ifPossible(() => mkdirSync(place.folder, { recursive: true, mode: 0o700 }));
}

/** Whether `git clean` has taken the data folder. Nobody deletes only the inbox, so its absence is the sign. */
export function isCleaned({ data }: Project): boolean {
  return !existsSync(join(data, 'inbox'));
}

/** The file, or after a clean its spare. Merely looking must put nothing back, or `git stash pop` would fail. */
export function fileOrSpare(project: Project, file: string): string {
  const isLost = isCleaned(project) && file.startsWith(`${project.root}/`) && !existsSync(file);
  const folder = isLost ? spareFolder(project) : null;
  const spare = folder && join(folder, 'files', relative(project.root, file));
  return spare && existsSync(spare) ? spare : file;
}

/** The files that have a spare, by their paths from the project's root. */
function sparedPaths(folder: string): string[] {
  const files = join(folder, 'files');
  return (existsSync(files) ? readdirSync(files, { recursive: true, withFileTypes: true }) : [])
    .filter((entry) => entry.isFile() && !entry.name.endsWith('.harness-draft'))
    .map((entry) => relative(files, join(entry.parentPath, entry.name)));
}

/** Brings the spares up to date with the files that exist. */
export function refreshSpares(project: Project, morePaths: string[] = []): void {
  const folder = spareFolder(project);
  if (folder === null) return;
  ifPossible(() => {
    for (const path of new Set([...OWN_FILES, ...sparedPaths(folder), ...morePaths]))
      copyIfChanged(join(project.root, path), join(folder, 'files', path));
  });
}

/** Drops the spare of a file of ours that was deleted on its own. */
export function forgetDeleted(project: Project): void {
  const folder = spareFolder(project);
  const deleted = OWN_FILES.filter((path) => !existsSync(join(project.root, path)));
  if (folder === null || isCleaned(project)) return;
  for (const path of deleted) ifPossible(() => rmSync(join(folder, 'files', path), { force: true }));
}

/** Makes these paths the only files of the user's that have a spare. */
export function spareUserFiles(project: Project, paths: string[]): void {
  const folder = spareFolder(project);
  if (folder === null) return;
  const unwanted = sparedPaths(folder).filter((path) => !OWN_FILES.includes(path) && !paths.includes(path));
  for (const path of unwanted) ifPossible(() => rmSync(join(folder, 'files', path)));
  refreshSpares(project, paths);
}

/** Puts back every missing file that has a spare, or only the one given. Returns the paths of the user's among them. */
export function restoreFiles(project: Project, only?: string): string[] {
  const folder = spareFolder(project);
  if (folder === null) return [];
  const isWanted = (file: string) => file === (only ?? file) && !existsSync(file);
  const missing = sparedPaths(folder).filter((path) => isWanted(join(project.root, path)));
  for (const path of missing) copyWhole(join(folder, 'files', path), join(project.root, path));
  return missing.filter((path) => !OWN_FILES.includes(path));
}

/** Keeps the journal's spare equal to the journal, for the lock's holder. */
export class SpareJournal {
  /** Unset until the first write. Null after a failure, so that a full disk does not cost a whole copy each time. */
  #spare: string | null | undefined;

  constructor(
    readonly project: Project,
    readonly journal: string,
  ) {}

  /** Copies the journal if it has changed since we last wrote it, as when the user has cut off a damaged end. */
  catchUp(): void {
    const folder = spareFolder(this.project);
    if (folder === null) return;
    const spare = join(folder, 'journal.jsonl');
    this.#spare = ifPossible(() => copyIfChanged(this.journal, spare)) ? spare : null;
  }

  /** `line` has just been added to the journal at `offset`. It needs no flush, since `catchUp` repairs a torn spare. */
  append(line: Buffer, offset: number): void {
    const spare = this.#spare;
    if (spare === null) return;
    if (spare === undefined || statOf(spare)?.size !== offset) this.catchUp();
    else if (!ifPossible(() => appendFileSync(spare, line))) this.#spare = null;
  }
}

function copyIfChanged(file: string, spare: string): void {
  const original = statOf(file);
  const isCurrent = (copy?: Stats) =>
    copy !== undefined && copy.size === original?.size && copy.ctimeMs >= original.ctimeMs;
  if (original?.isFile() && !isCurrent(statOf(spare))) copyWhole(file, spare);
}

export function copyWhole(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  replaceFile(to, `${to}.${process.pid}.harness-draft`, (draft) => copyFileSync(from, draft));
}

/** A git folder that is full or read-only costs the spare, and never the run. */
function ifPossible(write: () => unknown): boolean {
  try {
    write();
    return true;
  } catch (error) {
    if (error instanceof Error && 'syscall' in error) return false;
    throw error;
  }
}
