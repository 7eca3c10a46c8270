import { describeCycle, orderByDependency } from './dependency-order.ts';
import { type BoardEntry, setFault } from './entries.ts';
import type { TaskFile } from './task-file.ts';

export function isOpen({ feature }: BoardEntry): boolean {
  return feature.status !== 'completed';
}

/** By priority, then file order. */
export function inRunningOrder(entries: BoardEntry[]): BoardEntry[] {
  return entries.toSorted((one, other) => one.feature.priority - other.feature.priority);
}

/** Items that run together form a stage. Each waits for the stage before it, and for the last open one. */
export function chainByOrder(entries: BoardEntry[]): void {
  const stages: BoardEntry[][] = [];
  for (const entry of inRunningOrder(entries.filter(({ feature }) => !feature.held))) {
    if (entry.item.together) stages.at(-1)?.push(entry);
    else stages.push([entry]);
  }
  let [previous, lastOpen]: [BoardEntry[], BoardEntry[]] = [[], []];
  for (const stage of stages) {
    const open = stage.some(isOpen);
    const awaited = open && lastOpen !== previous ? [...lastOpen.filter(isOpen), ...previous] : previous;
    // One list for the whole stage, or two wide stages would take the product of their sizes.
    const keys = awaited.map(({ feature }) => feature.key);
    for (const { feature } of stage) feature.dependencies = keys;
    previous = stage;
    if (open) lastOpen = stage;
  }
}

/** Of the entries that share a name, one that is still open stands for all. */
function indexBy(
  entries: BoardEntry[],
  nameOf: (entry: BoardEntry) => string,
): (name: string) => BoardEntry | undefined {
  let index: Map<string, BoardEntry> | undefined;
  return (name) => {
    if (!index) {
      index = new Map();
      for (const entry of entries) {
        const known = index.get(nameOf(entry));
        if (!known || (!isOpen(known) && isOpen(entry))) index.set(nameOf(entry), entry);
      }
    }
    return index.get(name);
  };
}

/** Finds what a dependency written in `sprint` names: an id there, else an id in another sprint, else a title. */
export function dependencyFinder(entries: BoardEntry[], waits: TaskFile['waits']) {
  const inSprint = indexBy(entries, ({ feature }) => `${feature.sprint}/${feature.id}`);
  const onBoard = indexBy(entries, ({ feature }) => feature.id.toLowerCase());
  const byTitle = indexBy(entries, ({ feature }) => `${feature.sprint}/${feature.title}`);
  return (sprint: string, need: string): BoardEntry | undefined =>
    inSprint(`${sprint}/${need}`) ??
    (waits === 'sprint' ? undefined : onBoard(need.toLowerCase())) ??
    byTitle(`${sprint}/${need}`);
}

export function linkByName(entries: BoardEntry[], waits: TaskFile['waits'], isArchived: (id: string) => boolean): void {
  const find = dependencyFinder(entries, waits);
  const openNeeds = new Map<BoardEntry, BoardEntry[]>();
  for (const entry of entries) {
    const needed = new Set<BoardEntry>();
    for (const need of entry.item.needs) {
      const found = find(entry.feature.sprint, need);
      if (found?.feature.cancelled) continue;
      if (found) needed.add(found);
      else if (isOpen(entry) && !isArchived(need)) {
        setFault(entry, `unknown dependency ${need}`, 'Correct the id, or remove it from the dependencies');
      }
    }
    entry.feature.dependencies = [...needed].map(({ feature }) => feature.key);
    if (needed.size > 0 && isOpen(entry)) openNeeds.set(entry, [...needed].filter(isOpen));
  }
  for (const cycle of orderByDependency([...openNeeds.keys()], (entry) => openNeeds.get(entry) ?? []).cycles) {
    const fault = `dependency cycle ${describeCycle(cycle.map(({ feature }) => feature.id))}`;
    for (const entry of cycle) setFault(entry, fault, 'Remove one of these dependencies');
  }
}
