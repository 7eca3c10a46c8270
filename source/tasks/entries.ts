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

/** Gives each item its identity. Dependencies come later, since they name the keys made here. */
export function makeEntries({ items, sprints, format }: TaskFile): BoardEntry[] {
  const onHold = new Set(sprints.filter(({ status }) => status === 'on_hold').map(({ id }) => id));
  const nameOf = ({ sprint, id, title }: TaskItem) => (id === null ? `${sprint}\n${title}` : `${sprint}/${id}`);
  const [names, keys] = [new Map<string, number>(), new Map<string, number>()];
  for (const item of items) tally(names, nameOf(item));

  return items.map((item) => {
    const { sprint, title, description, notes, state } = item;
    const repeated = names.size < items.length && names.get(nameOf(item)) !== 1;
    // Items with one title and no id are told apart by the rest of their text, and only then by their order.
    const name = item.id ?? shortHash((repeated ? [title, description, notes].join('\n') : title).normalize('NFKC'));
    const occurrence = tally(keys, `${sprint}/${name}`);
    const unique = occurrence === 1 ? name : `${name}~${occurrence}`;
    const criteria = item.criteria.length > 0 ? item.criteria : [description ? `${title}: ${description}` : title];
    const feature: Feature = {
      key: `${sprint}/${unique}`,
      id: item.id ?? unique,
      sprint,
      title,
      description,
      criteria,
      notes,
      fingerprint: shortHash(`${title}\0${criteria.join('\0')}`),
      status: state.status,
      blockedReason: item.blockedReason || null,
      priority: item.priority,
      dependencies: [],
      files: item.files,
      held: state.held === true || onHold.has(sprint) || format === 'archive',
      fault: null,
    };
    const entry = { feature, item };
    if (repeated && item.id !== null) setFault(entry, `duplicate id ${item.id}`, 'Give each feature its own id');
    if (state.unknownWord) {
      const word = JSON.stringify(state.unknownWord.slice(0, 40));
      setFault(entry, `unknown status ${word}`, 'Use a word such as pending, in_progress, completed or blocked');
    }
    return entry;
  });
}
