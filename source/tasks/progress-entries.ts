import { maskMarkdown } from './mask-markdown.ts';

/** An entry of `progress.md`, less the rules and marker comments that follow it. */
export interface ProgressEntry {
  start: number;
  end: number;
  text: string;
  session: number;
  date: string;
}

const RULE_OR_BLANK = /^\s*(?:-{3,}\s*)?$/;

function contentLength(section: string): number {
  const lines = section.split(/[\r\n]/);
  const last = lines.findLastIndex((line) => !RULE_OR_BLANK.test(line));
  return lines
    .slice(0, last + 1)
    .join('\n')
    .trimEnd().length;
}

/** The entries in file order, and the end of the `## Sessions` heading if there is one. */
export function parseProgress(text: string): { entries: ProgressEntry[]; sessionsEnd: number | null } {
  const masked = maskMarkdown(text);
  const headings = [...masked.matchAll(/^ ?(#{1,2}[ \t].*)/gm)];
  const entries: ProgressEntry[] = [];
  let sessionsEnd: number | null = null;
  for (const [position, { 0: line, 1: heading = '', index }] of headings.entries()) {
    if (!heading.startsWith('##') || /^##\s+session template\s*$/i.test(heading)) continue;
    if (/^##\s+sessions\s*$/i.test(heading)) {
      sessionsEnd ??= index + line.length;
      continue;
    }
    const start = index + line.length - heading.length;
    const end = start + contentLength(masked.slice(start, headings[position + 1]?.index));
    const session = Number(/^##\s+session\s+#?(\d{1,9})\b/i.exec(heading)?.[1] ?? 0);
    const date = /\d{4}-\d\d-\d\d/.exec(heading)?.[0] ?? '';
    const isEntry = session > 0 || date || (!heading.includes('YYYY') && /^\*\*Agent/im.test(masked.slice(start, end)));
    if (isEntry) entries.push({ start, end, session, date, text: text.slice(start, end) });
  }
  return { entries, sessionsEnd };
}

/** Its `**Sprint**` line starts with the id: `s1`, and not `s10` or `s1-hotfix`. */
export function isOfSprint({ text }: ProgressEntry, sprint: string): boolean {
  const named = /^\*\*Sprint(?:\*\*:|:\*\*)[ \t`[]*(.*)/im.exec(text)?.[1] ?? '';
  return named.startsWith(sprint) && !/^[-.]?\w/.test(named.slice(sprint.length));
}
