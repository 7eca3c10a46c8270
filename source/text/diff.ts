import { structuredPatch } from 'diff';

/** Two texts that differ by more lines than this are not worth comparing, and would take long. */
const MOST_EDITS = 2000;

/** The changed lines and those around them; null if the texts have little in common. */
export function diffLines(before: string, after: string): string | null {
  const whole = (text: string) => `${text.trim().replaceAll('\r\n', '\n')}\n`;
  const patch = structuredPatch('', '', whole(before), whole(after), '', '', { context: 3, maxEditLength: MOST_EDITS });
  return patch ? patch.hunks.map(({ lines }) => lines.join('\n')).join('\n@@\n') : null;
}
