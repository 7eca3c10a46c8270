import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { LANE_NAME } from '../../workspace/lanes/location.ts';
import type { TurnRequest } from '../agent.ts';
import { entriesOf } from './settings-files.ts';

/** The folders from the top of the repository down to this one. */
export function foldersDownTo(folder: string): string[] {
  const isTop = existsSync(join(folder, '.git')) || dirname(folder) === folder;
  return isTop ? [folder] : [...foldersDownTo(dirname(folder)), folder];
}

/** The other folders that hold the same files as the turn's own: the checkout, and the project in each other lane. */
export function copiesOf({ cwd, checkout }: Pick<TurnRequest, 'cwd' | 'checkout'>): string[] {
  if (cwd === checkout) return [];
  const [top = cwd] = foldersDownTo(cwd);
  const lanes = entriesOf(dirname(top)).filter((folder) => folder !== top && LANE_NAME.test(basename(folder)));
  return [checkout, ...lanes.map((lane) => join(lane, relative(top, cwd)))];
}
