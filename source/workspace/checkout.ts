import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { join, posix, relative, resolve } from 'node:path';
import pLimit from 'p-limit';
import { type HiddenToken, withoutToken } from '../config/credentials.ts';
import { type Config, configSchema } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import type { Environment, Supervisor } from '../processes/supervisor.ts';
import { agentEnvironment } from '../sandbox/environment.ts';
import type { Conditions } from '../sandbox/exec.ts';
import { DATA_FOLDER, type Project } from '../storage/project.ts';
import { isInside } from '../text/names.ts';
import { type Git, gitIn, NO_HOOKS, withoutRedirects } from './git.ts';
import { readLogins } from './git-logins.ts';
import { type GitHistory, openHistory } from './history.ts';
import type { Store } from './installs/store.ts';
import { chooseLanesFolder } from './lanes/location.ts';
import { type Location, locateRepository, requireGit, requireIdentity } from './repository.ts';
import { waitForShielded } from './shielded.ts';
import { preparePrivateRepository, privateGitDirectory } from './snapshot.ts';
import type { Vcs } from './workspace.ts';

/** The user's checkout and its repository. Unless said otherwise, paths are relative to `top`. */
export interface Checkout extends Location {
  vcs: Vcs;
  home: string;
  /** Where this project's new lanes go. */
  lanesFolder: string;
  installs: Store;
  /** Where new git objects go, and where lanes borrow theirs. */
  objects: string;
  /** Git in the checkout, with no hooks, and out of the watchdog's reach. */
  git: Git;
  history: GitHistory;
  /** For git in lanes, which ends with the runner. */
  readonly laneEnv: Environment;
  hiddenToken(): HiddenToken | null;
  /** The config in force. */
  config(): Config;
  /** Tells the user of something that went wrong and stops nothing. */
  warn(text: string): void;
  /** Whether the user's commits are signed. */
  signs: boolean;
  supervisor: Supervisor | undefined;
  /** The `copy` setting. */
  readonly copy: string[];
  /** For our own git in a lane, whose config holds no password. */
  logins: Environment;
  /** The board and the other files whose edits in a lane are dropped. */
  isShared(path: string): boolean;
  /** Runs one change to the checkout at a time. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
}

/** Enough of a checkout to compare commits. */
export type Commits = Pick<Checkout, 'git' | 'history' | 'prefix'>;

export type Repository = Location & { vcs: Vcs };

interface LaneOptions {
  /** Unset, it is the defaults. */
  config?(): Config;
  warn?(text: string): void;
  /** Absolute paths of the board, progress.md and harness.yaml. */
  sharedFiles: string[];
  /** The forge's token, once the run uses one. No lane gets it. */
  hiddenToken?: () => HiddenToken | null;
  /** With one, git commands in lanes end with the runner. */
  supervisor?: Supervisor;
}

export interface CheckoutOptions extends LaneOptions {
  vcs: 'auto' | Vcs;
}

export async function openCheckout(project: Project, options: CheckoutOptions): Promise<Checkout> {
  await requireGit(project.root);
  mkdirSync(project.home, { recursive: true });
  const home = realpathSync(project.home);
  await waitForShielded(home);
  const repository = await chooseRepository(project, options.vcs);
  const lanesFolder = chooseLanesFolder(project, repository.top, options.config?.().lanes_dir);
  return checkoutAt(project, repository, { home, lanesFolder }, options);
}

/** Unless `folders` has a place for `objects`, new ones go into the user's repository. */
export async function checkoutAt(
  { root, home }: Project,
  repository: Repository,
  folders: { home: string; lanesFolder: string; objects?: string },
  options: LaneOptions,
): Promise<Checkout> {
  const { supervisor, hiddenToken = () => null, config = () => configSchema.parse({}), warn = () => {} } = options;
  const { vcs, top, prefix, gitDirectory, commonDirectory } = repository;
  const env = withoutRedirects(agentEnvironment(config(), null, process.env));
  const aim: Environment = {
    ...(vcs !== 'git' && { GIT_DIR: gitDirectory, GIT_WORK_TREE: top }),
    ...(folders.objects && { GIT_OBJECT_DIRECTORY: folders.objects }),
  };
  const git = gitIn(top, { ...env, ...aim }, NO_HOOKS);
  const signs = (await git.attempt(['config', '--type=bool', 'commit.gpgSign'])).stdout === 'true';
  const sharedPaths = options.sharedFiles
    .flatMap((file) => (existsSync(file) ? [file, realpathSync(file)] : [file]))
    .map((file) => relative(top, file));
  const laneEnv = supervisor?.mark(env) ?? env;
  const copyPaths = () => config().copy.map((entry) => copyPath(top, root, entry));
  // A wrong entry is refused before any work.
  copyPaths();

  return {
    ...repository,
    objects: join(commonDirectory, 'objects'),
    ...folders,
    // Only a scratch lane has its own `objects`. It holds no lock, so it may not write to the store.
    installs: { folder: join(home, 'installs'), isWritable: !folders.objects },
    git,
    signs,
    history: openHistory(git, { home: folders.home, signs }),
    get laneEnv() {
      return withoutToken(laneEnv, hiddenToken());
    },
    hiddenToken,
    config,
    warn,
    supervisor,
    logins: await readLogins(git),
    get copy() {
      return copyPaths();
    },
    isShared: (path) => [...sharedPaths, prefix + DATA_FOLDER].some((shared) => isInside(path, shared)),
    inTurn: pLimit(1),
  };
}

export function conditionsOf({ config, hiddenToken, supervisor }: Checkout): Conditions {
  return { config: config(), hiddenToken: hiddenToken(), supervisor };
}

export function projectPath({ prefix }: Pick<Checkout, 'prefix'>, path: string): string {
  return posix.relative(`/${prefix}`, `/${path}`);
}

async function chooseRepository(project: Project, wanted: 'auto' | Vcs): Promise<Repository> {
  const { root } = project;
  const location = wanted === 'auto' || wanted === 'git' ? await locateRepository(root) : null;
  if (location) {
    await requireIdentity(root);
    return { ...location, vcs: 'git' };
  }
  if (wanted === 'git') {
    throw new UsageError(`${root} is not in a git repository. Run git init and commit, or pass --vcs snapshot.`);
  }
  await preparePrivateRepository(project);
  return { ...privateRepository(project), vcs: wanted === 'auto' ? 'snapshot' : wanted };
}

export function privateRepository(project: Project): Repository {
  const directory = privateGitDirectory(project);
  return { vcs: 'snapshot', top: project.root, prefix: '', gitDirectory: directory, commonDirectory: directory };
}

function copyPath(top: string, root: string, entry: string): string {
  const path = relative(top, resolve(root, entry));
  if (path !== '' && !isInside(path, '..')) return path;
  throw new UsageError(
    `copy names ${entry}, but it takes files and folders inside ${top}. Have setup fetch anything else.`,
  );
}
