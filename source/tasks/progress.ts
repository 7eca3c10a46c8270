import { dirname, join } from 'node:path';
import { FileError, type Problem, problemsFound } from '../errors.ts';
import type { Board } from '../model/board.ts';
import { clip, oneLine } from '../text/printable.ts';
import { today } from '../text/quantities.ts';
import { readText } from '../text/read-text.ts';
import { changeText, createText } from '../text/write-text.ts';
import { inertLine, maskMarkdown } from './mask-markdown.ts';
import { type ProgressEntry, parseProgress } from './progress-entries.ts';
import { lineEnd } from './text-offsets.ts';

export interface ProgressNote {
  agent: string;
  sprint: string;
  feature: string | null;
  work: string[];
  tests: string[];
  issues: string[];
  decisions: string[];
  next: string[];
}

const EMPTY_LOG = '# Progress\n\nWhat was done to this project, newest first.\n\n## Sessions\n';
const SECTIONS = [
  ['work', 'Work Completed'],
  ['tests', 'Tests Performed'],
  ['issues', 'Issues Encountered'],
  ['decisions', 'Decisions Made'],
  ['next', 'Next Steps'],
] as const;

export function progressFile(root: string): string {
  return join(root, 'progress.md');
}

/** Does nothing if the file exists. */
export function createProgress(root: string): void {
  createText(progressFile(root), EMPTY_LOG);
}

/** Why no entry could be added. */
export function progressProblems(root: string): Problem[] {
  return problemsFound(() => {
    readText(progressFile(root));
    return [];
  });
}

function bodyLines(note: ProgressNote): string[] {
  const inert = (text: string) => inertLine(oneLine(clip(text, 2000)));
  const facts = Object.entries({ Agent: note.agent, Sprint: note.sprint, Feature: note.feature ?? '' });
  return [
    ...facts.filter(([, value]) => inert(value)).map(([label, value]) => `**${label}**: ${inert(value)}`),
    ...SECTIONS.flatMap(([key, heading]) => {
      const points = note[key].map(inert).filter(Boolean);
      return points.length > 0 ? ['', `### ${heading}`, ...points.map((point) => `- ${point}`)] : [];
    }),
  ];
}

/** Does nothing if the newest entry says the same, so that it is safe to repeat after a crash. */
export function addProgress(root: string, note: ProgressNote): void {
  const body = bodyLines(note);
  changeText(progressFile(root), (found) => {
    const text = found?.trim() ? found : EMPTY_LOG;
    const { entries, sessionsEnd } = parseProgress(text);
    const session = entries.reduce((most, entry) => Math.max(most, entry.session), 0);
    const newest = entries.find((entry) => entry.session === session);
    if (
      newest?.text
        .split(/\r\n|\r|\n/)
        .slice(1)
        .join('\n') === body.join('\n')
    )
      return { text };

    const eol = lineEnd(text);
    const entry = [`## Session ${session + 1} - ${today()}`, ...body].join(eol);
    const insert = (at: number, added: string) => ({ text: text.slice(0, at) + added + text.slice(at) });
    if (sessionsEnd === null && entries[0]) return insert(entries[0].start, entry + eol + eol);
    if (sessionsEnd === null) return { text: [text.replace(/\r?\n$/, ''), '', '## Sessions', '', entry, ''].join(eol) };
    // Text of the user's under the heading stays above the entries, or it would become part of ours.
    const next = entries.find(({ start }) => start > sessionsEnd)?.start;
    const introduction = maskMarkdown(text).slice(sessionsEnd, next);
    if (introduction.trim() === '') return insert(sessionsEnd, eol + eol + entry);
    if (next !== undefined) return insert(next, entry + eol + eol);
    return { text: [text.replace(/\r?\n$/, ''), '', entry, ''].join(eol) };
  });
}

/** Files are meant to be newest first, and real ones are not always. A date in the future counts as today. */
function newestFirst(entries: ProgressEntry[]): ProgressEntry[] {
  const now = today();
  const day = ({ date }: ProgressEntry) => Number((date > now ? now : date).replaceAll('-', ''));
  return entries.toSorted((one, other) => day(other) - day(one) || other.session - one.session);
}

/** An entry without its headings, its labels and its blank lines. */
export function substanceOf(entry: string): string {
  const isFrame = (line: string) => /^(#{2,3} |\*\*(Agent|Sprint|Feature)\*\*:|\s*$)/.test(line);
  return entry
    .split('\n')
    .filter((line) => !isFrame(line))
    .join('\n');
}

function newestEntries(text: string, limit: number, shorten: (entry: string) => string): string {
  let recent = '';
  for (const entry of newestFirst(parseProgress(text).entries)) {
    const next = (recent && `${recent}\n\n`) + shorten(entry.text.replaceAll('\r\n', '\n'));
    if (next.length > limit) return recent || `${next.slice(0, Math.max(0, limit - 1))}…`.slice(0, limit);
    recent = next;
  }
  return recent;
}

function tail(text: string, limit: number): string {
  const notes = text.replaceAll('\r\n', '\n').trim();
  if (notes.length <= limit) return notes;
  const cut = notes.slice(notes.length - limit);
  return cut.slice(cut.indexOf('\n') + 1);
}

/** The latest notes, in at most `limit` characters. Notes that cannot be read stop nothing: the reason stands in. */
export function recentProgress(
  root: string,
  board: Board | null,
  limit = 1500,
  shorten = (entry: string) => entry,
): string {
  try {
    const ralphNotes = board?.format === 'ralph' ? readText(join(dirname(board.file), 'progress.txt')) : null;
    return ralphNotes === null
      ? newestEntries(readText(progressFile(root)) ?? '', limit, shorten)
      : tail(ralphNotes, limit);
  } catch (error) {
    if (error instanceof FileError) return error.message.slice(0, limit);
    throw error;
  }
}
