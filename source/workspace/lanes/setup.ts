import { cpSync, existsSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isManifest } from '../../checks/file-roles.ts';
import { onlyInstalls } from '../../checks/installs.ts';
import { isInside } from '../../text/names.ts';
import { projectPath } from '../checkout.ts';
import { literal } from '../git.ts';
import { pathsNamedIn } from '../weakened-checks.ts';
import { isGateLane, type LaneFolder } from './folder.ts';
import { type GitSetting, readConfigFile } from './git-config.ts';
import { SETUP_FILES, stampGitFiles } from './git-directory.ts';
import { hooksFolderOf } from './hooks.ts';
import { handBackInstalls, stampInstalls } from './installs.ts';
import { haveOriginalsChanged } from './setup-copies.ts';
import { readState, updateState } from './state.ts';

export async function needsSetup(lane: LaneFolder, command: string): Promise<boolean> {
  const { checkout, notes } = lane;
  const { setup, commit } = readState(notes);
  if (setup?.command === command && commit !== null && !haveOriginalsChanged(lane)) {
    const named = pathsNamedIn(command);
    // Git may have pruned the commit that was set up, which belonged to a branch since deleted.
    const changes = await checkout.history.changes(setup.commit, commit).catch(() => null);
    if (changes?.every(({ path }) => !isManifest(path) && !named.includes(projectPath(checkout, path)))) {
      updateState(notes, { setup: { ...setup, commit } });
      return false;
    }
  }
  // A setup that fails halfway leaves the lane fit for no commit.
  updateState(notes, { setup: null });
  return true;
}

export async function markSetUp(lane: LaneFolder, command: string): Promise<void> {
  const { top, notes, git } = lane;
  const { commit } = readState(notes);
  if (commit === null) return;
  const isPlain =
    isGateLane(lane) && onlyInstalls(command, top, (await git.list(['ls-files', '-z'])).filter(isManifest));
  updateState(notes, {
    setup: { command, commit, onlyInstalls: isPlain, packages: isPlain ? stampInstalls(lane) : '' },
  });
}

/**
 * What a set-up built is out of date with other source, and a gate or the proof may have made it again since.
 * A plain install holds until one of those writes to its packages.
 */
export async function forgetStaleSetup(lane: LaneFolder): Promise<void> {
  const { setup } = readState(lane.notes);
  if (setup?.onlyInstalls && setup.packages === stampInstalls(lane)) return;
  if (setup !== null) updateState(lane.notes, { setup: null });
  await handBackInstalls(lane);
}

/** Keeps the git config, hooks and refs that setup has just made, so that they outlast a reset of the lane's repository. */
export async function keepSetupChanges(lane: LaneFolder): Promise<void> {
  const { top, notes, git } = lane;
  const { gitFiles, setupConfig } = readState(notes);
  const keep = (path: string) => {
    rmSync(join(notes, SETUP_FILES, path), { recursive: true, force: true });
    cpSync(join(top, path), join(notes, SETUP_FILES, path), { recursive: true, verbatimSymlinks: true });
  };
  for (const [path, stamp] of Object.entries(stampGitFiles(top)))
    if (gitFiles[path] !== stamp) keep(join('.git', path));

  const [before, after, hooksFolder] = await Promise.all([
    readConfigFile(git, join(notes, 'config')),
    readConfigFile(git, join(top, '.git/config')),
    hooksFolderOf(lane),
  ]);
  const known = new Set(before.map((setting) => setting.join('\n')));
  const added = after
    .filter((setting) => !known.has(setting.join('\n')) && !setting[0].endsWith('.pushurl'))
    .map(
      ([key, value]): GitSetting => [
        key,
        key === 'include.path' && value.startsWith('.') ? join(top, '.git', value) : value,
      ],
    );

  const hooks = relative(top, hooksFolder);
  const isInLane = existsSync(hooksFolder) && hooks !== '' && !isInside(hooks, '..') && !isInside(hooks, '.git');
  const isUntracked = isInLane && (await git.run(['ls-files', '--', ...literal([hooks])])) === '';
  if (isUntracked) keep(hooks);
  updateState(notes, { setupConfig: [...setupConfig, ...added], setupHooks: isUntracked ? hooks : null });
}

/** Forgets the git config, hooks and refs that set-up made, and returns whether there were any. */
export function forgetSetupChanges({ notes }: LaneFolder): boolean {
  const folder = join(notes, SETUP_FILES);
  if (!existsSync(folder) && readState(notes).setupConfig.length === 0) return false;
  updateState(notes, { setupConfig: [], setupHooks: null });
  rmSync(folder, { recursive: true, force: true });
  return true;
}
