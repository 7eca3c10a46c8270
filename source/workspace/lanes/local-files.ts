import { copyFileSync, cpSync, existsSync, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside } from '../../text/names.ts';
import { isFile } from '../../text/read-text.ts';
import type { Checkout } from '../checkout.ts';
import { literal } from '../git.ts';
import { readOnly, readStatus } from '../status.ts';
import type { LaneFolder } from './folder.ts';
import { type LaneState, stampOfFile } from './state.ts';

export const GUIDES = [
  ...['AGENTS.md', 'AGENTS.override.md', 'CLAUDE.md', 'CLAUDE.local.md', 'GEMINI.md'],
  // Only parts of .claude are copied, since it may hold worktrees. The settings carry the user's deny rules, and name
  // the hooks.
  ...['CLAUDE.md', 'rules', 'skills', 'hooks', 'settings.json', 'settings.local.json'].map((name) => `.claude/${name}`),
];

/** The `copy` files and agent guides of the checkout that no commit would bring to a lane as they are. */
export async function findLocalFiles({ git, top, prefix, copy }: Checkout): Promise<string[]> {
  const guides = GUIDES.flatMap((name) => [name, prefix + name]).filter((path) => existsSync(join(top, path)));
  const wanted = [...literal(guides), ...pathspecsOf(copy)];
  if (wanted.length === 0) return [];
  const { entries, ignored } = await readStatus(readOnly(git), ['--ignored=traditional', '--', ...wanted]);
  const paths = [...entries.map(({ path }) => path), ...ignored];
  return paths.filter((path) => isFile(join(top, path)));
}

export function isGuide({ prefix }: Checkout, path: string): boolean {
  return GUIDES.some((name) => isInside(path, name) || isInside(path, prefix + name));
}

/** An entry of `copy` is a path or a pattern. */
export function pathspecsOf(copy: string[]): string[] {
  return [...literal(copy), ...copy.map((pattern) => `:(glob)${pattern}`)];
}

export function originalStamp({ checkout }: LaneFolder, path: string): string {
  const file = join(checkout.top, path);
  return existsSync(file) ? stampOfFile(realpathSync(file)) : 'absent';
}

/** Where a copied file is kept as setup left it. Nothing is there if setup deleted it. */
export function setupVersionOf({ notes }: LaneFolder, path: string): string {
  return join(notes, 'setup-copies', path);
}

/**
 * Copies those that have changed on either side, from setup's version if it made one.
 * With `onlyRepairs`, the user's new and changed files wait, since setup has not seen them.
 */
export function placeLocalFiles(
  lane: LaneFolder,
  paths: string[],
  { placed: before, setupCopies }: Pick<LaneState, 'placed' | 'setupCopies'>,
  onlyRepairs = false,
): LaneState['placed'] {
  const { checkout, top } = lane;
  const placed: LaneState['placed'] = {};
  for (const path of paths) {
    const [known, ofSetup, destination] = [before[path], setupCopies[path], join(top, path)];
    const isFromSetup = ofSetup?.isEdited ?? false;
    const original = ofSetup?.isEdited ? ofSetup.original : originalStamp(lane, path);
    if (original === 'absent' || (onlyRepairs && !known) || !staysInside(top, dirname(destination))) continue;
    const isIntact = known?.copy === stampOfFile(destination) && known.isFromSetup === isFromSetup;
    if (isIntact && (onlyRepairs || known.original === original)) {
      placed[path] = known;
      continue;
    }
    rmSync(destination, { recursive: true, force: true });
    mkdirSync(dirname(destination), { recursive: true });
    const version = setupVersionOf(lane, path);
    if (!isFromSetup) copyFileSync(join(checkout.top, path), destination);
    else if (stampOfFile(version) !== 'absent')
      cpSync(version, destination, { recursive: true, verbatimSymlinks: true });
    placed[path] = { original, copy: stampOfFile(destination), isFromSetup };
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
