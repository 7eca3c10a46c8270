import { FileError } from '../errors.ts';
import { readText } from '../text/read-text.ts';
import { completedArchivedIds } from './archived.ts';
import { chainByOrder, linkByName } from './dependencies.ts';
import { type Entry, makeEntries } from './entries.ts';
import { recognise } from './formats/recognise.ts';
import type { Listing } from './listing.ts';

/** A board's text with all that was read from it. */
export interface OpenBoard {
  file: string;
  root: string;
  text: string;
  listing: Listing;
  entries: Entry[];
}

export function readBoardText(file: string): string {
  const text = readText(file);
  if (text !== null) return text;
  throw new FileError([
    { file, line: null, message: 'the board is missing', fix: 'Restore it, or run `harness init`' },
  ]);
}

export function openBoard(file: string, root: string, text = readBoardText(file)): OpenBoard {
  const listing = recognise(file, root, text);
  const entries = makeEntries(listing);
  let archived: Set<string> | undefined;
  const isArchived = (id: string) => {
    archived ??= new Set(completedArchivedIds(root));
    return archived.has(id);
  };
  if (listing.waits === 'order') chainByOrder(entries);
  else linkByName(entries, listing.waits, isArchived);
  return { file, root, text, listing, entries };
}
