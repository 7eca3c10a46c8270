// The user's own edits to pending features. Each is read back before it is written, and refused if it did not take.

import { applyEdits } from 'jsonc-parser';
import { UsageError } from '../errors.ts';
import type { Feature } from '../model/board.ts';
import { draftOf } from '../model/replies.ts';
import { oneLine } from '../text/printable.ts';
import { changeBoardText } from './board-text.ts';
import type { BoardEntry } from './entries.ts';
import { type ParsedBoard, parseBoard } from './read-board.ts';

function entryOf({ entries, file }: ParsedBoard, key: string): BoardEntry {
  const entry = entries.find(({ feature }) => feature.key === key);
  if (!entry) throw new UsageError(`There is no feature ${key} in ${file}.`);
  return entry;
}

/** Swaps two features in the file, and their priorities too if those would undo that. */
export function swapFeatures(file: string, root: string, upperKey: string, lowerKey: string): void {
  changeBoardText(file, (text) => {
    const given = parseBoard(file, root, text);
    const [upper, lower] = [entryOf(given, upperKey), entryOf(given, lowerKey)];
    if (given.taskFile.waits !== 'order' && lower.feature.dependencies.includes(upperKey))
      throw new UsageError(`${lower.feature.id} depends on ${upper.feature.id}, so it cannot go first.`);
    const priorities =
      upper.feature.priority < lower.feature.priority && upper.item.place.swapKey?.('priority', lower.item.place);

    const board = parseBoard(file, root, applyEdits(text, priorities || []));
    const [one, other] = [upperKey, lowerKey].map((key) => entryOf(board, key).item.place.span?.());
    if (!one || !other)
      throw new UsageError(
        `The tasks in ${file} have no order that can be changed from here. Use the board's own tool.`,
      );
    if (one.group !== other.group)
      throw new UsageError(
        `${upper.feature.id} and ${lower.feature.id} are in different sections. Edit ${file} to move one.`,
      );
    const edits = [
      { offset: one.start, length: one.end - one.start, content: board.text.slice(other.start, other.end) },
      { offset: other.start, length: other.end - other.start, content: board.text.slice(one.start, one.end) },
    ];

    const after = parseBoard(file, root, applyEdits(board.text, edits));
    const wordings = ({ entries }: ParsedBoard) =>
      entries.map(({ feature }) => feature.key + feature.fingerprint).sort();
    if (wordings(after).join() !== wordings(given).join())
      throw new UsageError(`Swapping them would change what the tasks mean. Edit ${file} instead.`);
    return { text: after.text };
  });
}

/** Returns the feature as it now reads. In a file without ids, a new title gives it a new key. */
export function rewordFeature(file: string, root: string, key: string, title: string, criteria: string[]): Feature {
  return changeBoardText(file, (text) => {
    const board = parseBoard(file, root, text);
    const entry = entryOf(board, key);
    const { feature, item } = entry;
    // A feature with no criteria of its own shows its title as one, which must not be written down as one.
    const keepsCriteria = criteria.length === 0 ? item.criteria.length === 0 : isSameSet(criteria, feature.criteria);
    const draft = draftOf(title, { acceptance_criteria: keepsCriteria ? [] : criteria, dependencies: item.needs });
    const edits = board.taskFile.update(item, { ...draft, id: item.id });

    const after = parseBoard(file, root, applyEdits(text, edits));
    const reworded = after.entries.length === board.entries.length && after.entries[board.entries.indexOf(entry)];
    const faults = ({ entries }: ParsedBoard) => entries.filter(({ fix }) => fix).length;
    if (!reworded || faults(after) > faults(board))
      throw new UsageError(`That wording would break other tasks, so nothing was changed. Edit ${file} instead.`);
    const kept = keepsCriteria ? [] : without(reworded.feature.criteria, criteria);
    if (kept.length > 0)
      throw new UsageError(
        `"${oneLine(kept[0] ?? '')}" cannot be taken out from here, so nothing was changed. Edit ${feature.source ?? file} instead.`,
      );
    return { text: after.text, feature: reworded.feature };
  }).feature;
}

function without(texts: string[], others: string[]): string[] {
  const known = new Set(others.map(oneLine));
  return texts.filter((text) => !known.has(oneLine(text)));
}

function isSameSet(one: string[], other: string[]): boolean {
  return without(one, other).length + without(other, one).length === 0;
}
