import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, posix, relative, resolve } from 'node:path';
import { MANIFESTS_WITH_PATHS } from '../../checks/file-roles.ts';
import { UsageError } from '../../errors.ts';
import type { Project } from '../../storage/project.ts';
import { isInside } from '../../text/names.ts';
import { withHome } from '../../text/paths.ts';
import type { Checkout } from '../checkout.ts';
import type { Git } from '../git.ts';

export const LANE_NAME = /^((lane|gate)-\d+|for-[\w-]+)$/;
export const NUMBERED_LANE = /^(lane|gate)-\d+$/;
const MANIFESTS = MANIFESTS_WITH_PATHS.map((name) => `:(glob)**/${name}`);
const GREP = '-c grep.fallbackToNoIndex=true grep -z -I -F --no-line-number --no-column --no-color'.split(' ');
/** A path that climbs: in quotes, where it may hold spaces, or bare. */
const CLIMBING_PATH = /["'](?:file:|link:|portal:)?(\.\.\/[^"']+)["']|(?<![\w./])(\.\.\/[^\s"',;)[]+)/g;

/** The folder of this project's lanes. The default has no dot folder and no space, which trip up web servers and make. */
export function chooseLanesFolder({ root, home }: Project, top: string, setting: string | undefined): string {
  const { XDG_STATE_HOME = '' } = process.env;
  const byDefault = join(isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : homedir(), 'harness-lanes');
  const parent = realPathOf(resolve(root, withHome(setting ?? byDefault)));
  const folder = realPathOf(join(parent, basename(home)));
  // In a repository of dotfiles, all of HOME is in the checkout.
  const forbidden = [top, root].find((place) => !isInside(realPathOf(homedir()), place) && isInside(folder, place));
  if (setting === undefined || forbidden === undefined) return folder;
  throw new UsageError(
    `lanes_dir is ${setting}, which is inside ${forbidden}, where test runners and git clean would find the lanes. ` +
      'Choose a folder outside it, such as ~/harness-lanes.',
  );
}

function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));
}

interface OutsideDependency {
  /** The file that names it. */
  manifest: string;
  /** Both are from the top of the checkout, so this one starts with `../`. */
  path: string;
  /** The folder beside the checkout that holds it. Null if it lies further up, where we can put no link for lanes. */
  neighbour: string | null;
}

/** What manifests name by a relative path that leaves the checkout, such as `file:../lib`. */
export async function findOutsideDependencies(git: Git): Promise<OutsideDependency[]> {
  const { stdout } = await git.attempt([...GREP, '../', '--', ...MANIFESTS]);
  return stdout.split('\n').flatMap((line) => {
    const [manifest = '', text = ''] = line.split('\0');
    return [...text.matchAll(CLIMBING_PATH)]
      .map(([, quoted, bare]) => posix.join(dirname(manifest), quoted ?? bare ?? ''))
      .filter((path) => path.startsWith('../') && path !== '../' && existsSync(join(git.cwd, path)))
      .map((path) => {
        const [, name = '..'] = path.split('/');
        return { manifest, path, neighbour: name === '..' || LANE_NAME.test(name) ? null : name };
      });
  });
}

/** Makes a lane's folder, and links beside it by which `../lib` means in a lane what it means in the checkout. */
export async function createLaneFolder({ git, top }: Checkout, lane: string): Promise<void> {
  const dependencies = await findOutsideDependencies(git);
  const lanesFolder = dirname(lane);
  // Lanes hold copies of files such as .env, which the checkout's own folder may be hiding from other users.
  mkdirSync(lanesFolder, { recursive: true, mode: 0o700 });
  mkdirSync(lane, { recursive: true });
  if (!isInside(relative(top, lanesFolder), '..')) writeFileSync(join(lanesFolder, '.gitignore'), '*\n');
  for (const { neighbour } of dependencies) {
    if (neighbour === null) continue;
    const link = join(lanesFolder, neighbour);
    if (existsSync(link)) continue;
    if (lstatSync(link, { throwIfNoEntry: false })) rmSync(link);
    symlinkSync(join(dirname(top), neighbour), link);
  }
}
