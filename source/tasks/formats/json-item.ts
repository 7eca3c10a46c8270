import type { Edit } from 'jsonc-parser';
import type { FeatureStatus } from '../../model/board.ts';
import type { Fields } from '../json/fields.ts';
import { readItemState, readPriority } from '../status-words.ts';
import type { ItemState, TaskItem } from '../task-file.ts';

export const TITLE_KEYS = ['title', 'name', 'feature', 'description'];
export const CRITERIA_KEYS = ['acceptance_criteria', 'acceptance', 'criteria', 'steps'];
export const NEEDS_KEYS = ['dependencies', 'depends_on'];

/** What the JSON formats have in common. Each passes the part that is its own. */
export function readItem(
  place: Fields,
  sprint: string,
  own: { state: ItemState; notes: string[]; defaultPriority: number; criteria?: string[] },
): TaskItem<Fields> {
  const id = place.text('id') || null;
  const description = place.text('description');
  const title = place.text(...TITLE_KEYS) || description || id;
  return {
    place,
    id,
    sprint,
    title: title ?? place.refuse('this feature has no title', 'Give it a "title"'),
    description: description === title ? '' : description,
    criteria: own.criteria ?? place.texts(...CRITERIA_KEYS),
    notes: own.notes.filter(Boolean).join('\n\n'),
    state: own.state,
    blockedReason: own.state.status === 'blocked' ? place.text('blocked_reason') : undefined,
    priority: readPriority(place.text('priority'), own.defaultPriority),
    needs: place.texts(...NEEDS_KEYS),
    files: place.texts('files_affected', 'files'),
  };
}

export function labelled(label: string, text: string): string {
  return text && `${label}:\n${text}`;
}

/** From `passes`, a `status` word, or both, in which case either can say that the feature is done. */
export function readPasses(place: Fields): ItemState {
  const passes = readItemState(place.text('passes'));
  return passes.status === 'completed' || passes.unknownWord ? passes : readItemState(place.text('status'));
}

const DONE_WORDS: Record<string, string> = { failing: 'passing', failed: 'passed', fail: 'pass', todo: 'done' };

/** The file's own status word for done or for open: one that it uses, else the opposite of one that it uses. */
export function statusWordIn(items: TaskItem<Fields>[], status: 'pending' | 'completed'): string {
  const used = [...new Set(items.map(({ place }) => place.text('status')))].filter(Boolean);
  const same = used.find((word) => {
    const state = readItemState(word);
    return state.status === status && !state.held && !state.unknownWord;
  });
  const pair = Object.entries(DONE_WORDS).find((words) => used.some((word) => words.includes(word.toLowerCase())));
  return same ?? pair?.[status === 'pending' ? 0 : 1] ?? status;
}

export function usesStatusWord(place: Fields): boolean {
  return place.keyOf('passes') === undefined && typeof place.get('status') === 'string';
}

export function setPasses(
  items: TaskItem<Fields>[],
  { place, state }: TaskItem<Fields>,
  status: FeatureStatus,
): Edit[] {
  if (status === state.status || status === 'in_progress' || status === 'blocked') return [];
  if (usesStatusWord(place)) return place.set({ status: statusWordIn(items, status) });
  if (status === 'completed') return place.set({ passes: true });
  const wordDisagrees = readItemState(place.text('status')).status !== 'pending';
  return place.set({ passes: false, status: wordDisagrees ? statusWordIn(items, status) : undefined });
}

/** Nothing if the file names the same dependencies already, whatever their type. */
export function needsField(place: Fields, needs: (string | number)[]): Record<string, unknown> {
  const same = JSON.stringify(place.texts(...NEEDS_KEYS)) === JSON.stringify(needs.map(String));
  return same ? {} : { [place.keyOf(...NEEDS_KEYS) ?? 'dependencies']: needs };
}

/** What a draft leaves empty does not wipe what the file has. */
export function unlessEmpty<T extends { length: number }>(value: T | null): T | undefined {
  return value?.length ? value : undefined;
}
