import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join, posix } from 'node:path';
import { despiteReadOnly } from '../storage/remove-tree.ts';
import { isInstalled } from '../workspace/generated-files.ts';
import { type Git, literal, nulTerminated } from '../workspace/git.ts';
import { staysInside } from '../workspace/lanes/local-files.ts';
import { readOnly, readStatus } from '../workspace/status.ts';
import { isTrace, rememberIgnored } from './ignored-files.ts';

export const AT_BASE = Symbol('as it is in the base');

/** For each path from the project's folder: its text, its version in the base, or null for no file. */
export type Versions = [path: string, version: string | typeof AT_BASE | null][];

export interface WorkTree {
  /** The project's folder. */
  directory: string;
  /** That folder from the top of the repository, with a final slash; empty at the top. */
  prefix: string;
  /** At the top. */
  git: Git;
  base: string;
  candidate: string;
}

export async function swapperFor(tree: WorkTree) {
  const { git, prefix, base, candidate } = tree;
  const top = git.cwd;
  const start = await readStatus(readOnly(git), ['--ignored=matching']);
  const wasDirty = new Set(start.entries.map(({ path }) => path));
  const uncommitted = [
    ...start.ignored,
    ...start.entries.flatMap(({ path, file }) => (file === 'untracked' ? path : [])),
  ];

  const restoreIgnored = rememberIgnored(top, start.ignored);
  /** The versions that are in place, and whether a run has been at the files since. */
  let held: { place(): Promise<void>; paths: Set<string>; isUsed: boolean } | null = null;

  function remove(path: string): void {
    const file = join(top, path);
    if (!staysInside(top, dirname(file))) return;
    rmSync(file, { recursive: true, force: true });
    // Python takes a cached module for fresh if its source has the same size and was written in the same second.
    const cache = join(dirname(file), '__pycache__');
    if (!path.endsWith('.py') || !existsSync(cache)) return;
    for (const name of readdirSync(cache)) if (name.startsWith(basename(path, 'py'))) rmSync(join(cache, name));
  }

  function write(path: string, content: string | Buffer, mode = 0o666): void {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), content, { mode });
  }

  async function takeFrom(commit: string, paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    const args = ['restore', `--source=${commit}`, '--worktree', '--pathspec-from-file=-', '--pathspec-file-nul'];
    await git.run(args, { input: nulTerminated(literal(paths)) });
  }

  /** Also undoes what the tests wrote, such as a snapshot of a break. */
  async function restore(swapped: string[], wereThere: string[], kept = new Set<string>()): Promise<void> {
    const { entries, ignored } = await readStatus(readOnly(git), ['--ignored=matching']);
    restoreIgnored(ignored.filter((path) => !kept.has(path)));
    const isOurs = (path: string) => wasDirty.has(path) || isInstalled(path) || isTrace(path) || kept.has(path);
    const written = entries.filter(({ path, file }) => file !== 'same' && !isOurs(path));
    for (const path of [...swapped, ...written.map(({ path }) => path)]) remove(path);
    const tracked = written.filter(({ file }) => file !== 'untracked').map(({ path }) => path);
    await takeFrom(candidate, [...new Set([...wereThere, ...tracked])]);
  }

  /** Puts other versions of files in place for one task, and then the candidate's again. */
  async function withVersions<T>(versions: Versions, task: () => Promise<T>): Promise<T> {
    const fromTop = versions.map(([path, version]) => ({ path: posix.normalize(prefix + path), version }));
    const pathsOf = (wanted: Versions[number][1]) =>
      fromTop.filter(({ version }) => version === wanted).map(({ path }) => path);
    const paths = fromTop.map(({ path }) => path);
    const wereThere = paths.filter((path) => lstatSync(join(top, path), { throwIfNoEntry: false }));
    const stale = builtFrom(top, pathsOf(null), uncommitted).map((path) => ({
      path,
      bytes: readFileSync(join(top, path)),
    }));
    async function place(): Promise<void> {
      for (const path of [...pathsOf(null), ...pathsOf(AT_BASE), ...stale.map(({ path }) => path)]) remove(path);
      await takeFrom(base, pathsOf(AT_BASE));
      for (const { path, version } of fromTop) {
        if (typeof version !== 'string') continue;
        const found = lstatSync(join(top, path), { throwIfNoEntry: false });
        // A file that is written again would be compiled again.
        if (found?.isFile() && readFileSync(join(top, path), 'utf8') === version) continue;
        remove(path);
        write(path, version, found?.mode);
      }
    }
    try {
      await place();
      held = { place, paths: new Set(paths), isUsed: false };
      return await task();
    } finally {
      held = null;
      await despiteReadOnly(top, () => restore(paths, wereThere));
      for (const { path, bytes } of stale) if (!existsSync(join(top, path))) write(path, bytes);
    }
  }

  /** Takes back what an earlier run in the same task wrote. */
  async function beginRun(): Promise<void> {
    if (!held) return;
    const { paths, place, isUsed } = held;
    held.isUsed = true;
    if (!isUsed) return;
    await despiteReadOnly(top, () => restore([], [], paths));
    await place();
  }

  const installed = start.ignored.filter((path) => /(^|\/)(node_modules|\.venv|vendor)\/$/.test(path));
  return { withVersions, beginRun, hasLostDependencies: () => installed.some((path) => !existsSync(join(top, path))) };
}

/** Most builds leave the output of a source file that is gone, and tests would find the change there. */
function builtFrom(top: string, sources: string[], uncommitted: string[]): string[] {
  const stems = sources
    .filter((path) => /\.([cm]?[jt]s|[jt]sx)$/.test(path))
    .map((path) => `/${path.replace(/^(.*\/)?(src|source|lib)\//, '').slice(0, -extname(path).length)}.`);
  if (stems.length === 0) return [];
  const outputs = uncommitted
    .filter((path) => !isInstalled(`${path}x`) && !/(^|\/)(target|venv)\/$/.test(path) && existsSync(join(top, path)))
    .flatMap((path) =>
      path.endsWith('/')
        ? readdirSync(join(top, path), { recursive: true, encoding: 'utf8' }).map((name) => path + name)
        : path,
    );
  return outputs.filter(
    (path) => /\.[cm]?js$/.test(path) && stems.some((stem) => `/${path}`.replace(/[cm]?js$/, '').endsWith(stem)),
  );
}
