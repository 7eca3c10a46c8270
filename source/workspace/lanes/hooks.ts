import { cpSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, normalize, resolve } from 'node:path';
import { quoteWord } from '../../checks/scripts/shell.ts';
import { isInside } from '../../text/names.ts';
import type { Checkout } from '../checkout.ts';
import { gitIn } from '../git.ts';
import type { LaneFolder } from './folder.ts';
import { type GitSetting, settingOf } from './git-config.ts';

/** Where git looks for hooks in the lane. */
export async function hooksFolderOf({ top, agentGit }: LaneFolder): Promise<string> {
  return resolve(top, await agentGit.run(['rev-parse', '--git-path', 'hooks']));
}

/** The user's `core.hooksPath`, if it is a folder that a lane would share with them, and that setup could write to. */
export async function sharedHooksFolder({ top, git }: Checkout, config: GitSetting[]): Promise<string | null> {
  const setting = settingOf(config, 'core.hookspath');
  if (!setting || setting === '/dev/null') return null;
  const path = /^[~%]/.test(setting)
    ? await gitIn(top, git.env).run(['config', '--type=path', 'core.hooksPath'])
    : normalize(setting);
  return isAbsolute(path) || isInside(path, '..') || isInside(path, '.git') ? resolve(top, path) : null;
}

/**
 * Gives the lane hooks of its own, which installers may overwrite or delete. Those in `.git/hooks` are copied, so that
 * installers know theirs. A linked or shared hook may look for files beside itself, so a script runs it where it is.
 */
export function copyHooks({ checkout, top }: LaneFolder, shared: string | null): void {
  const [from, to] = [shared ?? join(checkout.commonDirectory, 'hooks'), join(top, '.git/hooks')];
  mkdirSync(to, { recursive: true });
  if (!statSync(from, { throwIfNoEntry: false })?.isDirectory()) return;
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [original, copy] = [join(from, entry.name), join(to, entry.name)];
    if (entry.name.endsWith('.sample') || !existsSync(original)) continue;
    const stats = statSync(original);
    const isProgram = stats.isFile() && (stats.mode & 0o111) !== 0;
    if (isProgram && (shared !== null || entry.isSymbolicLink()))
      writeFileSync(copy, `#!/bin/sh\nexec ${quoteWord(original)} "$@"\n`, { mode: 0o755 });
    else if (shared === null) cpSync(original, copy, { recursive: true, dereference: true });
  }
}
