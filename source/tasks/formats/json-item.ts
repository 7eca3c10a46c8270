import { type Edit, parse } from 'jsonc-parser';
import type { FeatureStatus } from '../../model/board.ts';
import { type Fields, isRecord } from '../json/fields.ts';
import { plainWord, readItemState, readPriority } from '../status-words.ts';
import type { ItemState, TaskItem } from '../task-file.ts';
import { blankBom } from '../text-offsets.ts';
import { textOrNothing } from './spec-tool.ts';

export const TITLE_KEYS = ['title', 'name', 'feature', 'description'];
export const CRITERIA_KEYS = ['acceptance_criteria', 'acceptance', 'criteria', 'steps'];
export const NEEDS_KEYS = ['dependencies', 'depends_on'];
const DONE_KEYS = [
  'passed',
  'passing',
  'complete',
  'completed',
  'done',
  'finished',
  'is_done',
  'is_complete',
  'is_completed',
];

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
    isLarge: plainWord(place.text('estimated_complexity', 'complexity')) === 'large',
  };
}

export function projectNameIn(top: Fields): string | null {
  return top.child('project').text('name') || top.text('project', 'name') || null;
}

export function labelled(label: string, text: string): string {
  return text && `${label}:\n${text}`;
}

/** A text in one of a tool's own JSON files; empty if there is none. */
export function settingIn(file: string, ...path: string[]): string {
  const settings: unknown = parse(blankBom(textOrNothing(file)));
  const value = path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), settings);
  return typeof value === 'string' ? value : '';
}

/** The keys that say whether it is done. Any but `passes` must hold true or false. */
export function doneKeysOf(place: Fields): string[] {
  const others = DONE_KEYS.filter((key) => typeof place.get(key) === 'boolean');
  return place.keyOf('passes') ? ['passes', ...others] : others;
}

/** From a key such as `passes`, a `status` word, or both, in which case either can say that the feature is done. */
export function readPasses(place: Fields): ItemState {
  const keys = doneKeysOf(place);
  const flags = keys.map((key) => readItemState(place.text(key)));
  const decisive = flags.find(({ status, unknownWord }) => status === 'completed' || unknownWord);
  if (decisive || keys.length > 0 || place.keyOf('status')) return decisive ?? readItemState(place.text('status'));
  const unknownKey = place.keys().find((key) => mayMeanDone(key, place.get(key)));
  return { status: 'pending', unknownKey };
}

function mayMeanDone(key: string, value: unknown): boolean {
  if (value === true) return !/requir|option|parallel|critical|mvp|enabl|block|start|manual|testable|needs/i.test(key);
  if (!value || typeof value === 'object' || TITLE_KEYS.includes(key)) return false;
  const isDoneWord = readItemState(String(value)).status === 'completed';
  return isDoneWord || /^(?:completed?|done|finished|closed)(?:at|on)?$/.test(plainWord(key));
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
  return doneKeysOf(place).length === 0 && typeof place.get('status') === 'string';
}

export function setPasses(
  items: TaskItem<Fields>[],
  { place, state }: TaskItem<Fields>,
  status: FeatureStatus,
): Edit[] {
  if (status === state.status || status === 'in_progress' || status === 'blocked') return [];
  if (usesStatusWord(place)) return place.set({ status: statusWordIn(items, status) });
  const keys = doneKeysOf(place);
  if (status === 'completed') return place.set({ [keys[0] ?? 'passes']: true });
  const wordDisagrees = readItemState(place.text('status')).status !== 'pending';
  const flags = Object.fromEntries(keys.map((key) => [key, false]));
  return place.set({ ...flags, status: wordDisagrees ? statusWordIn(items, status) : undefined });
}

/** Only a file with status words can mark a feature as cancelled. */
export function setCancelledWord(items: TaskItem<Fields>[], { place }: TaskItem<Fields>, isCancelled: boolean): Edit[] {
  if (typeof place.get('status') !== 'string') return [];
  return place.set({ status: isCancelled ? 'cancelled' : statusWordIn(items, 'pending') });
}

/** Nothing if the file names the same dependencies already, whatever their type. */
export function needsField(place: Fields, needs: (string | number)[], like = place): Record<string, unknown> {
  const same = JSON.stringify(place.texts(...NEEDS_KEYS)) === JSON.stringify(needs.map(String));
  return same ? {} : { [place.keyOf(...NEEDS_KEYS) ?? like.keyOf(...NEEDS_KEYS) ?? 'dependencies']: needs };
}

/** What a draft leaves empty does not wipe what the file has. */
export function unlessEmpty<T extends { length: number }>(value: T | null): T | undefined {
  return value?.length ? value : undefined;
}
