import type { Feature } from '../model/board.ts';
import { shortHash } from '../text/names.ts';
import type { TaskFile, TaskItem } from './task-file.ts';

/** A feature with the item that it was read from. */
export interface BoardEntry {
  feature: Feature;
  item: TaskItem;
  /** How to put the feature's fault right. */
  fix?: string;
}

/** A completed feature will not run, so nothing is held against it. */
export function setFault(entry: BoardEntry, fault: string, fix: string): void {
  if (entry.feature.status === 'completed' || entry.feature.fault !== null) return;
  entry.feature.fault = fault;
  entry.fix = fix;
}

function tally(counts: Map<string, number>, name: string): number {
  const count = (counts.get(name) ?? 0) + 1;
  counts.set(name, count);
  return count;
}

export function criteriaOf({
  title,
  description,
  criteria,
}: Pick<TaskItem, 'title' | 'description' | 'criteria'>): string[] {
  return criteria.length > 0 ? criteria : [description ? `${title}: ${description}` : title];
}

const SUBTASK_NUMBER = /^\W*\d+(?:\.\d+[a-z]?)+/;

function fingerprintOf(item: TaskItem): string {
  const words = item.wording ?? item;
  const own = shortHash(`${words.title}\0${criteriaOf(words).join('\0')}`);
  const cited = item.cited ? `+${shortHash(item.cited.join('\0'))}` : '';
  if (!item.number) return own + cited;
  // A subtask's number changes with its task's.
  const unnumbered = [item.title, ...criteriaOf({ ...words, title: item.title })].map((text) =>
    text.replace(SUBTASK_NUMBER, ''),
  );
  return `${own}${cited}#${shortHash(unnumbered.join('\0'))}`;
}

/** Gives each item its identity. Dependencies come later, since they name the keys made here. */
export function makeEntries({ items, sprints, format }: TaskFile): BoardEntry[] {
  const onHold = new Set(sprints.filter(({ status }) => status === 'on_hold').map(({ id }) => id));
  const nameOf = ({ sprint, id, title, wording }: TaskItem) =>
    id === null ? `${sprint}\n${wording?.title ?? title}` : `${sprint}/${id}`;
  const [names, keys] = [new Map<string, number>(), new Map<string, number>()];
  const numbers = new Map<string, number>();
  for (const item of items) {
    tally(names, nameOf(item));
    if (item.number) tally(numbers, item.number);
  }

  return items.map((item) => {
    const { sprint, title, description, notes, state } = item;
    const repeated = names.size < items.length && names.get(nameOf(item)) !== 1;
    // Items with one title and no id are told apart by the rest of their text, and only then by their order.
    const words = item.wording ?? item;
    const hashed = repeated ? [words.title, words.description, words.notes].join('\n') : words.title;
    const name = item.id ?? shortHash(hashed.normalize('NFKC'));
    const occurrence = tally(keys, `${sprint}/${name}`);
    const unique = occurrence === 1 ? name : `${name}~${occurrence}`;
    const number = item.number && numbers.get(item.number) === 1 ? item.number : null;
    const feature: Feature = {
      key: `${sprint}/${unique}`,
      id: item.id ?? number ?? unique,
      sprint,
      title,
      description,
      criteria: criteriaOf(item),
      notes,
      fingerprint: fingerprintOf(item),
      status: state.status,
      blockedReason: item.blockedReason || null,
      priority: item.priority,
      dependencies: [],
      files: item.files,
      held: state.held !== undefined || onHold.has(sprint) || format === 'archive',
      cancelled: state.held === 'cancelled',
      fault: null,
    };
    if (item.isLarge) feature.isLarge = true;
    if (item.place.file) feature.source = item.place.file;
    if (item.ticked?.length && state.status !== 'completed')
      feature.ticked = item.ticked.map((text) => shortHash(text));
    const entry = { feature, item };
    if (repeated && item.id !== null) setFault(entry, `duplicate id ${item.id}`, 'Give each feature its own id');
    if (state.unknownWord) {
      const word = JSON.stringify(state.unknownWord.slice(0, 40));
      const known = item.wording ? '[ ], [-] or [x]' : 'a word such as pending, in_progress, completed or blocked';
      setFault(entry, `unknown status ${word}`, `Use ${known}`);
    }
    if (state.unknownKey) {
      const key = JSON.stringify(state.unknownKey.slice(0, 40));
      setFault(entry, `${key} may mean that it is done`, 'Add "passes": true, or "passes": false to have it built');
    }
    return entry;
  });
}
