import { z } from 'zod';
import { FileError, messageOf } from '../errors.ts';
import { type Entry, eventSchema } from '../model/events.ts';
import { apply } from '../workflow/apply.ts';
import { dataPaths } from './data-folder.ts';
import { forEachLine } from './lines.ts';
import { fromStored } from './portable.ts';
import type { Project } from './project.ts';
import type { Position } from './snapshot.ts';

export const JOURNAL_VERSION = 1;

const envelope = z.object({ v: z.number(), seq: z.number(), at: z.number() });

/** Folds the journal's entries past `from` into its state. */
export function readJournal(project: Project, from: Position, visit?: (entry: Entry) => void): Position {
  const file = dataPaths(project).journal;
  let { state } = from;
  const offset = forEachLine(file, from.offset, (line) => {
    if (line.trim() === '') return;
    const lineNumber = state.seq + 1;
    try {
      const entry = fromStored(project, parseEntry(line, file, lineNumber));
      state = apply(state, entry);
      visit?.(entry);
    } catch (error) {
      if (error instanceof FileError) throw error;
      const message = `the journal is damaged here (${error instanceof z.ZodError ? 'not a known event' : messageOf(error)})`;
      throw new FileError([{ file, line: lineNumber, message, fix: 'Delete this line and all after it, then resume' }]);
    }
  });
  return { state, offset };
}

function parseEntry(line: string, file: string, lineNumber: number): Entry {
  const json: unknown = JSON.parse(line);
  const { v } = envelope.pick({ v: true }).parse(json);
  if (v > JOURNAL_VERSION) {
    const message = `the journal is version ${v}, and this harness reads up to version ${JOURNAL_VERSION}`;
    throw new FileError([{ file, line: lineNumber, message, fix: 'Upgrade harness to a newer release' }]);
  }
  const { seq, at } = envelope.parse(json);
  return { ...eventSchema.parse(json), seq, at };
}
