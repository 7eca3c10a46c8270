import { printable } from '../text/printable.ts';

/** The runner of GitHub Actions obeys a line that starts with `::`, and `##[` anywhere in a line, on either stream. */
export function withoutWorkflowCommands(text: string): string {
  return printable(text)
    .replace(/^([^\S\n]*):(?=:)/gm, '$1: ')
    .replaceAll('##[', '## [');
}
