import { structuredPatch } from 'diff';

/** Two texts that differ by more lines than this are not worth comparing, and would take long. */
const MOST_EDITS = 2000;

/** The changed lines and those around them; null if the texts have little in common. */
export function diffLines(before: string, after: string): string | null {
  const whole = (text: string) => `${text.trim().replaceAll('\r\n', '\n')}\n`;
  const patch = structuredPatch('', '', whole(before), whole(after), '', '', { context: 3, maxEditLength: MOST_EDITS });
  return patch ? patch.hunks.map(({ lines }) => lines.join('\n')).join('\n@@\n') : null;
}

/** A patch from git, in which each line of the new files begins with its number, so that a reader can cite it. */
export function numberLines(patch: string): string {
  let next: number | null = null;
  return patch.replace(/[^\n]+/g, (line) => {
    const start = /^@@ -\S+ \+(\d+)/.exec(line)?.[1];
    if (start) next = Number(start);
    else if (line.startsWith('diff --git ')) next = null;
    else if (next !== null && /^[+ ]/.test(line)) return `${next++} ${line}`;
    return line;
  });
}
