import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import pLimit from 'p-limit';
import { UsageError } from '../errors.ts';
import type { Environment, Supervisor } from '../processes/supervisor.ts';
import { DATA_FOLDER, type Project } from '../storage/project.ts';
import type { Context } from './context.ts';
import { gitIn, NO_HOOKS, withoutRedirects } from './git.ts';
import { openHistory } from './history.ts';
import { isInside } from './policy.ts';
import { locateRepository, requireGit, requireIdentity } from './repository.ts';
import { waitForShielded } from './shielded.ts';
import { preparePrivateRepository } from './snapshot.ts';
import type { Vcs } from './workspace.ts';

export interface ContextOptions {
  vcs: 'auto' | Vcs;
  copy: string[];
  /** Absolute paths of the board, progress.md and harness.yaml. */
  sharedFiles: string[];
  /** For git and its hooks, which run Lucy's code as gates do. Unset, it is this process's. */
  env?: Environment;
  /** With one, git commands in lanes and their hooks end with the runner. */
  supervisor?: Supervisor;
}

export async function openContext(project: Project, options: ContextOptions): Promise<Context> {
  const { root } = project;
  const { supervisor } = options;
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

  return {
    ...location,
    vcs,
    home,
    git,
    history: openHistory(git, { home, signs }),
    laneEnv: supervisor?.mark(env) ?? env,
    supervisor,
    copy: options.copy.map((entry) => copyPath(top, root, entry)),
    isShared: (path) => sharedPaths.includes(path) || isInside(path, prefix + DATA_FOLDER),
    inTurn: pLimit(1),
  };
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
