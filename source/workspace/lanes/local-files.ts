import { copyFileSync, existsSync, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Checkout } from '../checkout.ts';
import { literal } from '../git.ts';
import { isInside } from '../policy.ts';
import { readOnly, readStatus } from '../status.ts';
import type { LaneFolder } from './folder.ts';
import { type LaneState, stampOf } from './state.ts';

const GUIDES = [
  ...['AGENTS.md', 'AGENTS.override.md', 'CLAUDE.md', 'CLAUDE.local.md', 'GEMINI.md'],
  // Not all of .claude, which may hold worktrees. The settings carry the user's deny rules, and name the hooks.
  ...['CLAUDE.md', 'rules', 'skills', 'hooks', 'settings.json', 'settings.local.json'].map((name) => `.claude/${name}`),
];

/** The `copy` files and agent guides of the checkout that no commit would bring to a lane as they are. */
export async function findLocalFiles({ git, top, prefix, copy }: Checkout): Promise<string[]> {
  const guides = GUIDES.flatMap((name) => [name, prefix + name]).filter((path) => existsSync(join(top, path)));
  const wanted = [...literal([...guides, ...copy]), ...copy.map((pattern) => `:(glob)${pattern}`)];
  if (wanted.length === 0) return [];
  const { entries, ignored } = await readStatus(readOnly(git), ['--ignored=traditional', '--', ...wanted]);
  const paths = [...entries.map(({ path }) => path), ...ignored];
  return paths.filter((path) => statSync(join(top, path), { throwIfNoEntry: false })?.isFile());
}

/** Copies those that have changed on either side. */
export function placeLocalFiles(
  { checkout, top }: LaneFolder,
  paths: string[],
  before: LaneState['placed'],
): LaneState['placed'] {
  const placed: LaneState['placed'] = {};
  for (const path of paths) {
    const [source, destination] = [join(checkout.top, path), join(top, path)];
    if (!existsSync(source) || !staysInside(top, dirname(destination))) continue;
    const original = stampOf(realpathSync(source));
    if (before[path]?.original !== original || before[path].copy !== stampOf(destination)) {
      rmSync(destination, { recursive: true, force: true });
      mkdirSync(dirname(destination), { recursive: true });
      copyFileSync(source, destination);
    }
    placed[path] = { original, copy: stampOf(destination) };
  }
  return placed;
}

export function removeLocalFiles({ top }: LaneFolder, paths: string[]): void {
  for (const file of paths.map((path) => join(top, path))) {
    if (staysInside(top, dirname(file))) rmSync(file, { recursive: true, force: true });
  }
}

/** A folder that Lucy has turned into a link could lead back to the user's own file. */
export function staysInside(top: string, folder: string): boolean {
  if (!existsSync(folder)) return staysInside(top, dirname(folder));
  return statSync(folder).isDirectory() && isInside(realpathSync(folder), top);
}
