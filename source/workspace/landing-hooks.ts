// A landing's hooks run in the user's checkout, and may run the code that has just landed. Git itself needs the user's
// keys there, so it is given a folder of scripts that each run one of their hooks in the sandbox.

import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { confinedScript } from '../sandbox/exec.ts';
import { type Checkout, conditionsOf } from './checkout.ts';
import { gitIn, settings } from './git.ts';
import type { FileChange } from './history.ts';
import { placeInCheckout } from './own-folder.ts';

const HOOKS = ['post-merge', 'reference-transaction', 'post-index-change'];

/** Git's flags for a merge that makes these changes. They may bring a hook with them. */
export async function confineLandingHooks(checkout: Checkout, changes: FileChange[]): Promise<string[]> {
  const { git, top, home, gitDirectory, commonDirectory } = checkout;
  if (checkout.config().sandbox === false) return [];
  const theirs = resolve(top, await gitIn(top, git.env).run(['rev-parse', '--git-path', 'hooks']));
  const mayRun = (file: string) => existsSync(file) || changes.some(({ path }) => join(top, path) === file);
  if (!HOOKS.some((name) => mayRun(join(theirs, name)))) return [];

  const place = { ...placeInCheckout(git, checkout, top), writable: [top, gitDirectory, commonDirectory] };
  const ours = join(home, 'landing-hooks');
  mkdirSync(ours, { recursive: true });
  for (const name of HOOKS) {
    const hook = join(theirs, name);
    const script = mayRun(hook) ? await confinedScript(place, conditionsOf(checkout), { kind: 'check' }, hook) : '';
    // The hook's own git commands must not find this folder.
    writeFileSync(join(ours, name), `#!/bin/sh\nunset GIT_CONFIG_PARAMETERS\n${script}`, { mode: 0o755 });
  }
  return settings(`core.hooksPath=${ours}`);
}
