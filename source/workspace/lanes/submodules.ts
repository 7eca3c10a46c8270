import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../processes/supervisor.ts';
import { type Git, gitIn, NO_HOOKS } from '../git.ts';
import { SUBMODULE } from '../history.ts';
import { NO_PUSH } from './git-config.ts';

const PUSH_RULE = `url.${NO_PUSH}.pushInsteadOf`;

/**
 * Fills the lane's submodules from the checkout's own clones, which takes no network and no login.
 * One that is empty in the checkout stays empty.
 */
export async function fillSubmodules(lane: string, checkout: string, env: Environment): Promise<void> {
  const git = gitIn(lane, env, NO_HOOKS);
  for (const { path, commit } of await listSubmodules(git)) {
    const [original, clone] = [join(checkout, path), join(lane, path)];
    if (!existsSync(join(original, '.git'))) continue;
    if (!existsSync(join(clone, '.git')))
      await git.attempt(['clone', '-q', '--shared', '--no-checkout', `--config=${PUSH_RULE}=`, '--', original, clone]);
    const inner = gitIn(clone, env, [...NO_HOOKS, '--git-dir=.git']);
    // This fails if the user has not fetched that commit either. The gates then show what is missing.
    if (!(await inner.attempt(['checkout', '-q', '-f', '--detach', commit])).ok) continue;
    await inner.run(['clean', '-ffdq']);
    await fillSubmodules(clone, original, env);
  }
}

/** For the submodules that setup has cloned from their remotes. */
export async function stopSubmodulePushes(git: Git): Promise<void> {
  if (!hasSubmodules(git.cwd)) return;
  await git.attempt(['submodule', '-q', 'foreach', '--recursive', `git config ${PUSH_RULE} ""`]);
}

export async function listSubmodules(git: Git): Promise<{ path: string; commit: string }[]> {
  if (!hasSubmodules(git.cwd)) return [];
  return (await git.list(['ls-tree', '-r', '-d', '-z', 'HEAD'])).flatMap((line) => {
    const [, mode, commit = '', path = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line) ?? [];
    return mode === SUBMODULE ? [{ path, commit }] : [];
  });
}

export function hasSubmodules(top: string): boolean {
  return existsSync(join(top, '.gitmodules'));
}
