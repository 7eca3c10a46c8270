import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../processes/supervisor.ts';
import { gitIn, NO_HOOKS } from '../git.ts';
import { SUBMODULE } from '../history.ts';

/**
 * Fills the lane's submodules from the checkout's own clones, which takes no network and no login.
 * One that is empty in the checkout stays empty.
 */
export async function fillSubmodules(lane: string, checkout: string, env: Environment): Promise<void> {
  if (!existsSync(join(lane, '.gitmodules'))) return;
  const git = gitIn(lane, env, NO_HOOKS);
  for (const line of await git.list(['ls-tree', '-r', '-d', '-z', 'HEAD'])) {
    const [, mode, commit = '', path = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line) ?? [];
    const [original, clone] = [join(checkout, path), join(lane, path)];
    if (mode !== SUBMODULE || !existsSync(join(original, '.git'))) continue;
    if (!existsSync(join(clone, '.git')))
      await git.attempt(['clone', '-q', '--shared', '--no-checkout', '--', original, clone]);
    const inner = gitIn(clone, env, [...NO_HOOKS, '--git-dir=.git']);
    // This fails if the user has not fetched that commit either. The gates then show what is missing.
    if (!(await inner.attempt(['checkout', '-q', '-f', '--detach', commit])).ok) continue;
    await inner.run(['clean', '-ffdq']);
    await fillSubmodules(clone, original, env);
  }
}
