// Git moves whichever branch is checked out, and the user may switch at any moment. So it is given a folder of our own
// hooks, one of which refuses any move but the one that is meant, while git holds the branch's lock.
// The user's hooks may run the code that has just landed. Git itself needs the user's keys, so our scripts run each of
// their hooks in the sandbox.

import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { confinedScript } from '../sandbox/exec.ts';
import { type Checkout, conditionsOf } from './checkout.ts';
import { gitIn, hookSwitches, settings } from './git.ts';
import type { FileChange } from './history.ts';
import { placeInCheckout } from './own-folder.ts';

const TRANSACTION = 'reference-transaction';
const HOOKS = ['post-merge', TRANSACTION, 'post-index-change'];

interface Move {
  branch: string;
  /** The commit that the branch must still be at, if that matters. */
  from?: string;
}

/** Git's flags for a merge that makes these changes. They may bring a hook with them. */
export async function landingHooks(checkout: Checkout, move: Move, changes: FileChange[]): Promise<string[]> {
  const { git, top, gitDirectory, commonDirectory } = checkout;
  const theirs = resolve(top, await gitIn(top, git.env).run(['rev-parse', '--git-path', 'hooks']));
  const mayRun = (file: string) => existsSync(file) || changes.some(({ path }) => join(top, path) === file);
  const place = { ...placeInCheckout(git, checkout, top), writable: [top, gitDirectory, commonDirectory] };
  const scripts: Record<string, string> = {};
  for (const name of HOOKS.filter((name) => mayRun(join(theirs, name))))
    scripts[name] = await confinedScript(place, conditionsOf(checkout), { kind: 'check' }, join(theirs, name));
  return writeHooks(checkout, move, scripts);
}

/** Git's flags for a commit that runs none of the user's hooks. */
export async function guardAlone(checkout: Checkout, move: Move): Promise<string[]> {
  const switches = await hookSwitches(checkout.git);
  return [...settings(...switches.map((key) => `${key}=false`)), ...writeHooks(checkout, move, {})];
}

function writeHooks({ home }: Checkout, move: Move, scripts: Record<string, string>): string[] {
  const folder = join(home, 'landing-hooks');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  // A hook's own git commands must not find this folder.
  for (const [name, script] of Object.entries({ ...scripts, [TRANSACTION]: guarded(move, scripts[TRANSACTION]) }))
    writeFileSync(join(folder, name), `#!/bin/sh\nunset GIT_CONFIG_PARAMETERS\n${script}`, { mode: 0o755 });
  return settings(`core.hooksPath=${folder}`);
}

/** Git gives this hook a line for each ref that is to change: its old value, its new value and its name. */
function guarded({ branch, from }: Move, theirs?: string): string {
  return `lines= moves= meant=
while read -r old new ref; do
  lines="$lines$old $new $ref
"
  case "$ref" in HEAD | refs/heads/*) moves=1 ;; esac
  [ "$ref" = ${quote([`refs/heads/${branch}`])} ] && [ "$old" = ${from ?? '"$old"'} ] && meant=1
done
[ "$1" != prepared ] || [ "$moves" = "$meant" ] || exit 1
${theirs ? `printf %s "$lines" | {\n${theirs}}\n` : ''}`;
}
