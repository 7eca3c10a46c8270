// Release 0.1.0 made a feature of each outermost box, and ticked only that box. Lists that it worked on keep that meaning.

import { releasedKeys } from '../../storage/released-keys.ts';
import { makeEntries } from '../entries.ts';
import type { TaskFile } from '../task-file.ts';
import type { parseChecklist } from './checklist.ts';
import type { ChecklistItem } from './checklist-edits.ts';

type Parse = (options?: Parameters<typeof parseChecklist>[3]) => ReturnType<typeof parseChecklist>;

const keysOf = (list: TaskFile) => makeEntries(list).map(({ feature }) => feature.key);

function isOpenUnderTick({ place, state }: ChecklistItem): boolean {
  return place.head.box?.state.status === 'completed' && state.status !== 'completed';
}

export function keepReleasedMeaning(root: string, parse: Parse): TaskFile {
  const list = parse();
  if (!list.isRegrouped && !list.items.some(isOpenUnderTick)) return list;
  const begun = releasedKeys(root);
  if (begun.size === 0) return list;

  const byBox = parse({ isGrouped: false });
  const [keys, boxKeys] = [new Set(keysOf(list)), keysOf(byBox)];
  const isGrouped = !boxKeys.some((key) => begun.has(key) && !keys.has(key));
  const finished = byBox.items.filter((item, index) => isOpenUnderTick(item) && begun.has(boxKeys[index] ?? ''));
  return parse({ isGrouped, finished: new Set(finished.map(({ place }) => place.head.start)) });
}
