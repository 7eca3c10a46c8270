import { basename, dirname, join, relative } from 'node:path';
import { foldersAbove, foldersUpToTop } from '../../text/paths.ts';
import { LANE_NAME } from '../../workspace/lanes/location.ts';
import type { TurnRequest } from '../agent.ts';
import { entriesOf } from './settings-files.ts';

/** The folders from the top of the repository, or else from the root, down to this one. */
export function foldersDownTo(folder: string): string[] {
  const inRepository = foldersUpToTop(folder);
  return (inRepository.length > 0 ? inRepository : [folder, ...foldersAbove(folder)]).toReversed();
}

/** The other folders that hold the same files as the turn's own: the checkout, and the project in each other lane. */
export function copiesOf({ cwd, checkout }: Pick<TurnRequest, 'cwd' | 'checkout'>): string[] {
  if (cwd === checkout) return [];
  const [top = cwd] = foldersDownTo(cwd);
  const lanes = entriesOf(dirname(top)).filter((folder) => folder !== top && LANE_NAME.test(basename(folder)));
  return [checkout, ...lanes.map((lane) => join(lane, relative(top, cwd)))];
}
