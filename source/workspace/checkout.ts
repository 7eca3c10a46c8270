import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { posix, relative, resolve } from 'node:path';
import pLimit from 'p-limit';
import { type HiddenToken, withoutToken } from '../config/credentials.ts';
import { UsageError } from '../errors.ts';
import type { Environment, Supervisor } from '../processes/supervisor.ts';
import { DATA_FOLDER, type Project } from '../storage/project.ts';
import { type Git, gitIn, NO_HOOKS, withoutRedirects } from './git.ts';
import { readLogins } from './git-logins.ts';
import { type GitHistory, openHistory } from './history.ts';
import { chooseLanesFolder } from './lanes/location.ts';
import { isInside } from './policy.ts';
import { locateRepository, requireGit, requireIdentity } from './repository.ts';
import { waitForShielded } from './shielded.ts';
import { preparePrivateRepository } from './snapshot.ts';
import type { Vcs } from './workspace.ts';

/** The user's checkout and its repository. Unless said otherwise, paths are relative to `top`. */
export interface Checkout {
  vcs: Vcs;
  home: string;
  /** Where this project's new lanes go. */
  lanesFolder: string;
  /** The top of the user's checkout. */
  top: string;
  /** The project's folder from the top, with a final slash; empty at the top. */
  prefix: string;
  gitDirectory: string;
  commonDirectory: string;
  /** Git in the checkout, with no hooks, and out of the watchdog's reach. */
  git: Git;
  history: GitHistory;
  /** For git in lanes, which ends with the runner. */
  readonly laneEnv: Environment;
  hiddenToken(): HiddenToken | null;
  supervisor: Supervisor | undefined;
  /** The `copy` setting. */
  copy: string[];
  /** The `policy.allow` setting. */
  allowed(): string[];
  /** For our own git in a lane, whose config holds no password. */
  logins: Environment;
  /** The board and the other files whose edits in a lane are dropped. */
  isShared(path: string): boolean;
  /** Runs one change to the checkout at a time. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
}

/** Enough of a checkout to compare commits. */
export type Commits = Pick<Checkout, 'git' | 'history' | 'prefix'>;

export interface CheckoutOptions {
  vcs: 'auto' | Vcs;
  copy: string[];
  allowed?: () => string[];
  /** The `lanes_dir` setting. */
  lanesDir?: string | undefined;
  /** Absolute paths of the board, progress.md and harness.yaml. */
  sharedFiles: string[];
  /** For git and its hooks, which run Lucy's code as gates do. Unset, it is this process's. */
  env?: Environment;
  /** The forge's token, once the run uses one. No lane gets it. */
  hiddenToken?: () => HiddenToken | null;
  /** With one, git commands in lanes and their hooks end with the runner. */
  supervisor?: Supervisor;
}

export async function openCheckout(project: Project, options: CheckoutOptions): Promise<Checkout> {
  const { root } = project;
  const { supervisor, hiddenToken = () => null } = options;
  await requireGit(root);
  mkdirSync(project.home, { recursive: true });
  const home = realpathSync(project.home);
  await waitForShielded(home);

  const { vcs, ...location } = await chooseRepository(project, options.vcs);
  const { top, prefix, gitDirectory } = location;
  const env = withoutRedirects(options.env ?? process.env);
  const aim: Environment = vcs === 'git' ? {} : { GIT_DIR: gitDirectory, GIT_WORK_TREE: top };
  const git = gitIn(top, { ...env, ...aim }, NO_HOOKS);
  const signs = (await git.attempt(['config', '--type=bool', 'commit.gpgSign'])).stdout === 'true';
  const sharedPaths = options.sharedFiles
    .flatMap((file) => (existsSync(file) ? [file, realpathSync(file)] : [file]))
    .map((file) => relative(top, file));

  const laneEnv = supervisor?.mark(env) ?? env;

  return {
    ...location,
    vcs,
    home,
    lanesFolder: chooseLanesFolder(project, top, options.lanesDir),
    git,
    history: openHistory(git, { home, signs }),
    get laneEnv() {
      return withoutToken(laneEnv, hiddenToken());
    },
    hiddenToken,
    supervisor,
    copy: options.copy.map((entry) => copyPath(top, root, entry)),
    allowed: options.allowed ?? (() => []),
    logins: await readLogins(git),
    isShared: (path) => [...sharedPaths, prefix + DATA_FOLDER].some((shared) => isInside(path, shared)),
    inTurn: pLimit(1),
  };
}

export function projectPath({ prefix }: Commits, path: string): string {
  return posix.relative(`/${prefix}`, `/${path}`);
}

async function chooseRepository(project: Project, wanted: 'auto' | Vcs) {
  const { root } = project;
  const location = wanted === 'auto' || wanted === 'git' ? await locateRepository(root) : null;
  if (location) {
    await requireIdentity(root);
    return { ...location, vcs: 'git' as const };
  }
  if (wanted === 'git') {
    throw new UsageError(`${root} is not in a git repository. Run git init and commit, or pass --vcs snapshot.`);
  }
  const directory = await preparePrivateRepository(project);
  const vcs = wanted === 'auto' ? 'snapshot' : wanted;
  return { vcs, top: root, prefix: '', gitDirectory: directory, commonDirectory: directory };
}

function copyPath(top: string, root: string, entry: string): string {
  const path = relative(top, resolve(root, entry));
  if (path !== '' && !isInside(path, '..')) return path;
  throw new UsageError(
    `copy names ${entry}, but it takes files and folders inside ${top}. Have setup fetch anything else.`,
  );
}
