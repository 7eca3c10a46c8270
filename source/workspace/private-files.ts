// What a confined program may not read in the user's checkout.

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Place } from '../sandbox/place.ts';
import { DATA_FOLDER } from '../storage/project.ts';
import { isInstalled } from './generated-files.ts';
import type { Git } from './git.ts';
import { staysOutOfSnapshot } from './policy.ts';
import { LIST_IGNORED, type Location } from './repository.ts';
import type { Vcs } from './workspace.ts';

/** Past this many, whole top-level folders are hidden, since each path costs a rule and an argument. */
const MOST_HIDDEN = 2000;

/** The ignored files but for dependencies, our own data, and git's config, which may hold a password. */
export async function privateFilesOf(
  git: Git,
  { top, prefix, commonDirectory, vcs }: Location & { vcs?: Vcs },
): ReturnType<Place['privateFiles']> {
  const { stdout } = await git.attempt(LIST_IGNORED);
  const untracked = vcs === 'snapshot' ? await git.list(['ls-files', '-z', '--others', '--exclude-standard']) : [];
  const ignored = [...stdout.split('\0').slice(0, -1), ...untracked.filter(staysOutOfSnapshot)];
  const isDependency = (path: string) =>
    isInstalled(`${path}/`) || basename(path) === 'vendor' || existsSync(join(top, path, 'pyvenv.cfg'));
  const others = ignored.filter((path) => !isDependency(path));
  const hidden = others.length > MOST_HIDDEN ? new Set(others.map((path) => path.replace(/\/.*/s, ''))) : others;
  return {
    hidden: [
      ...[...hidden, prefix + DATA_FOLDER].map((path) => join(top, path)),
      ...['config', 'harness'].map((name) => join(commonDirectory, name)),
    ],
    // Only a dependency folder inside a hidden one needs a rule of its own.
    shown: ignored
      .filter((path) => hidden !== others && isDependency(path) && !path.includes('__pycache__'))
      .map((path) => join(top, path)),
  };
}
