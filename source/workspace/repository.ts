import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { UsageError } from '../errors.ts';
import { listFolder } from '../storage/list-folder.ts';
import { DATA_FOLDER } from '../storage/project.ts';
import { isInstalled } from './generated-files.ts';
import { gitIn, gitVersion, hookSwitches, literal, NO_HOOKS } from './git.ts';
import { staysOutOfSnapshot } from './policy.ts';
import { readOnly, readStatus } from './status.ts';

const WALK_LIMIT = 50_000;

export interface Location {
  top: string;
  /** The project's folder from the top, with a final slash; empty at the top. */
  prefix: string;
  gitDirectory: string;
  /** What all worktrees share. */
  commonDirectory: string;
}

/** Null outside a repository, and in a folder that the repository around it ignores. */
export async function locateRepository(root: string): Promise<Location | null> {
  const git = gitIn(root);
  const found = await git.attempt(['rev-parse', '--show-toplevel', '--absolute-git-dir', '--git-common-dir']);
  if (!found.ok) {
    if (/not a git repository|ENOENT/.test(found.stderr)) return null;
    throw new UsageError(`Git cannot use the repository at ${root}: ${found.stderr}`);
  }
  const [top = '', gitDirectory = '', common = ''] = found.stdout.split('\n');
  const folder = relative(top, root);
  if (folder !== '' && (await gitIn(top).attempt(['check-ignore', '-q', '--', `./${folder}`])).ok) return null;
  return { top, prefix: folder && `${folder}/`, gitDirectory, commonDirectory: resolve(root, common) };
}

export async function currentBranch(root: string): Promise<string | null> {
  const { ok, stdout } = await gitIn(root).attempt(['symbolic-ref', '-q', 'HEAD']);
  return ok ? stdout.replace(/^refs\/heads\//, '') : null;
}

export async function headCommit(root: string): Promise<string | null> {
  const { ok, stdout } = await gitIn(root).attempt(['rev-parse', '-q', '--verify', 'HEAD']);
  return ok ? stdout : null;
}

export async function gitState(root: string): Promise<'none' | 'unborn' | 'ready'> {
  if (!(await locateRepository(root))) return 'none';
  return (await headCommit(root)) ? 'ready' : 'unborn';
}

export async function hasIdentity(root: string): Promise<boolean> {
  const asked = ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'].map((name) => gitIn(root).attempt(['var', name]));
  return (await Promise.all(asked)).every(({ ok }) => ok);
}

export async function requireIdentity(root: string): Promise<void> {
  if (await hasIdentity(root)) return;
  throw new UsageError(
    'Git has no name and email to make commits with. ' +
      'Run: git config --global user.name "Your Name" && git config --global user.email you@example.com',
  );
}

export async function requireGit(root: string): Promise<void> {
  if (await gitVersion(root)) return;
  throw new UsageError('There is no git on PATH, and every --vcs mode uses it to compare files. Install git.');
}

/** Makes a first commit of just these files, less any that are missing or ignored. What is staged stays staged. */
export async function createRepository(root: string, files: string[]): Promise<void> {
  await requireGit(root);
  await requireIdentity(root);
  const git = gitIn(root, undefined, NO_HOOKS);
  if (!(await locateRepository(root))) await git.run(['init', '-q']);
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...literal(files)];
  const paths = files.length > 0 ? literal(await git.list(listing)) : [];
  if (paths.length > 0) await git.run(['add', '--', ...paths]);
  await git.run(['commit', '-q', '--only', '--allow-empty', '-m', 'chore: start the project', '--', ...paths]);
}

/** An ignored folder, such as node_modules, comes as one entry. */
export const LIST_IGNORED = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];

/** The files that a lane may need, and gets only through `copy`. */
export async function ignoredLocalFiles(root: string): Promise<string[]> {
  if (!(await locateRepository(root))) return walk(root).filter(staysOutOfSnapshot);
  const ignored = await gitIn(root).list(LIST_IGNORED);
  return ignored.filter((path) => !path.endsWith('/') && /^(\.env.*|\.npmrc)$/.test(basename(path)));
}

/** Ignores these project paths in this clone only. Does nothing without git. */
export async function excludePrivately(root: string, paths: string[]): Promise<void> {
  const location = await locateRepository(root);
  if (!location) return;
  const file = join(location.commonDirectory, 'info', 'exclude');
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const rules = paths
    .map((path) => `/${relative(location.top, resolve(root, path))}`.replace(/[\\*?[ ]/g, '\\$&').replace(/\n/g, '?'))
    .filter((rule) => !text.split(/\r?\n/).includes(rule));
  if (rules.length === 0) return;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${text === '' || text.endsWith('\n') ? '' : '\n'}${rules.join('\n')}\n`);
}

export async function dirtyPaths(root: string): Promise<string[] | null> {
  const location = await locateRepository(root);
  if (!location) return null;
  const { entries } = await readStatus(readOnly(gitIn(root)), ['--', '.']);
  return [...new Set(entries.map(({ path }) => path.slice(location.prefix.length)))];
}

/** Those of the project paths that git does not hold. None, without git. */
export async function untrackedAmong(root: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const { ok, stdout } = await gitIn(root).attempt(['ls-files', '-z', '--', ...literal(paths)]);
  return ok ? paths.filter((path) => !stdout.split('\0').includes(path)) : [];
}

export async function listFiles(root: string): Promise<string[]> {
  if (!(await locateRepository(root))) return walk(root);
  const git = gitIn(root);
  const [files, deleted] = await Promise.all([
    git.list(['ls-files', '-z', '--cached', '--others', '--exclude-standard']),
    git.list(['ls-files', '-z', '--deleted']).then((paths) => new Set(paths)),
  ]);
  return [...new Set(files)].filter((path) => !deleted.has(path) && !path.endsWith('/')).sort();
}

function walk(root: string): string[] {
  const files: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    if (files.length + folders.length > WALK_LIMIT) break;
    const { names, folders: inner } = listFolder(join(root, folder));
    const isFolder = new Set(inner);
    for (const name of names) {
      const path = posix.join(folder, name);
      if (!isFolder.has(name)) files.push(path);
      else if (!['.git', DATA_FOLDER].includes(name) && !isInstalled(`${path}/`)) folders.push(path);
    }
  }
  return files.slice(0, WALK_LIMIT).sort();
}

/** A throwaway repository of all that is in the folder, which needs nothing from the user's git config. */
export async function createScratchRepository(root: string): Promise<void> {
  await requireGit(root);
  const git = gitIn(root, undefined, NO_HOOKS);
  await git.run(['init', '-q', '-b', 'main']);
  const local = {
    'user.name': 'harness',
    'user.email': 'harness@example.com',
    'commit.gpgSign': 'false',
    'core.hooksPath': '/dev/null',
    ...Object.fromEntries((await hookSwitches(git)).map((key) => [key, 'false'])),
  };
  for (const setting of Object.entries(local)) await git.run(['config', ...setting]);
  await createRepository(root, ['.']);
}
