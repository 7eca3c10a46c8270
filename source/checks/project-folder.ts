import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import picomatch from 'picomatch';
import { runBlocking } from '../processes/start.ts';
import { type Listing, listFolder } from '../storage/list-folder.ts';

/** A folder of a project, as detection sees it. */
export interface ProjectFolder extends Listing {
  /** The absolute path. */
  root: string;
  /** The path from the project's top, which is `.`. */
  path: string;
  /** Whether any of these is there. */
  has(...names: string[]): boolean;
  /** Like `has`, for a relative or an absolute path. */
  exists(path: string): boolean;
  /** Whether the file exists and git does not ignore it, so that a lane will have it too. */
  reachesLanes(path: string): boolean;
  /** Empty if there is no such file. */
  read(path: string): string;
  /** What `parse` makes of the file. Scripts are followed many times, so the result is kept. */
  parsed<T>(path: string, parse: (text: string, folder: ProjectFolder) => T): T;
  at(path: string): ProjectFolder;
}

/** Opens a project, and keeps what is read from it, so that `isUnchanged` can say whether a result still holds. */
export function openProject(top: string): { folder: ProjectFolder; isUnchanged(): boolean } {
  const looks: (() => boolean)[] = [];

  function remembering<T>(look: (path: string) => T): (path: string) => T {
    const seen = new Map<string, T>();
    looks.push(() => [...seen].every(([path, value]) => isDeepStrictEqual(look(path), value)));
    return (path) => {
      const value = seen.get(path) ?? look(path);
      seen.set(path, value);
      return value;
    };
  }
  const [list, read, exists] = [remembering(listFolder), remembering(readLoosely), remembering(existsSync)];

  const results = new Map<unknown, Map<string, unknown>>();

  function folderAt(path: string): ProjectFolder {
    const root = join(top, path);
    const { names, folders } = list(root);
    const folder: ProjectFolder = {
      root,
      path,
      names,
      folders,
      has: (...wanted) => wanted.some((name) => names.includes(name)),
      exists: (file) => exists(posix.resolve(root, file)),
      reachesLanes(file) {
        // Git is not asked on every pass, but an edit of the nearest rules has it asked again.
        const path = posix.resolve(root, file);
        read(join(dirname(path), '.gitignore'));
        return exists(path) && !(isIgnoredByGit(path) ?? ignoredBy(folderAt('.'))(relative(top, path)));
      },
      read: (file) => read(join(root, file)),
      parsed<T>(file: string, parse: (text: string, folder: ProjectFolder) => T) {
        const byFile = results.get(parse) ?? new Map<string, unknown>();
        const key = join(root, file);
        if (!byFile.has(key)) results.set(parse, byFile.set(key, parse(read(key), folder)));
        return byFile.get(key) as T;
      },
      at: (inner) => folderAt(posix.join(path, inner, '.').replace(/\/$/, '')),
    };
    return folder;
  }
  return { folder: folderAt('.'), isUnchanged: () => looks.every((isSame) => isSame()) };
}

/** Git never ignores a file that it tracks. Null outside a repository. */
function isIgnoredByGit(file: string): boolean | null {
  const ask = ['check-ignore', '-q', '--', `./${basename(file)}`];
  const { exitCode } = runBlocking('git', ask, { cwd: dirname(file), env: process.env });
  return exitCode === 0 || (exitCode === 1 ? false : null);
}

/** An ignored folder is in no lane. The top's .gitignore is enough for folders so near it. */
export function ignoredBy(top: ProjectFolder): (path: string) => boolean {
  const lines = top
    .read('.gitignore')
    .split('\n')
    .map((line) => line.trim().replace(/\/\**$/, ''));
  const patterns = lines
    .filter((line) => /^\/?[^#!/]/.test(line))
    .map((line) => (line.includes('/') ? line.replace(/^\//, '') : `**/${line}`));
  return picomatch(patterns);
}

/** Only ASCII keywords are looked for, so a file in another encoding is no reason to refuse the project. */
function readLoosely(file: string): string {
  const text = orElse('', () => (statSync(file).isFile() ? new TextDecoder().decode(readFileSync(file)) : ''));
  return text.replace(/\r\n?/g, '\n');
}

/** Paths come from scripts, so they may be missing, forbidden or no paths at all. */
function orElse<T>(nothing: T, look: () => T): T {
  try {
    return look();
  } catch {
    return nothing;
  }
}
