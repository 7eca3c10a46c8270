import { plural } from '../../text/quantities.ts';
import type { Role } from '../theme.ts';
import { type Line, span } from './line.ts';

const ROLES: Partial<Record<string, Role>> = { '+': 'added', '-': 'removed', '@': 'accent', '\\': 'muted' };

export function changeCounts({ added, removed }: { added: number; removed: number }): Line {
  return [span(`+${added}`, 'added'), span(' '), span(`−${removed}`, 'removed')];
}

function readFile(patch: string) {
  const [names = '', ...rest] = patch.replace(/\n$/, '').split('\n');
  const firstHunk = rest.findIndex((line) => line.startsWith('@@'));
  const header = firstHunk === -1 ? rest : rest.slice(0, firstHunk);
  const hunks = rest.slice(header.length);
  const count = (sign: string) => hunks.filter((line) => line.startsWith(sign)).length;
  return {
    path: / "?b\/(.*?)"?$/.exec(names)?.[1] ?? names,
    notes: header.filter((line) => !/^(index|---|\+\+\+) /.test(line)),
    hunks,
    counts: changeCounts({ added: count('+'), removed: count('-') }),
  };
}

/** A unified diff: a list of its files, then each under a heading. */
export function diffLines(diff: string): Line[] {
  const files = diff
    .split(/(?:^|\n)diff --git /)
    .slice(1)
    .map(readFile);
  if (files.length === 0) return [[span('No changes.', 'muted')]];
  const index = [
    [span(plural(files.length, 'file'), 'strong')],
    ...files.map(({ path, counts }) => [span(`  ${path}  `), ...counts]),
    [],
  ];
  const sections = files.flatMap(({ path, notes, hunks, counts }) => [
    [span(path, 'heading'), span('  '), ...counts],
    ...notes.map((line) => [span(line, 'muted')]),
    ...hunks.map((line) => [span(line, ROLES[line.charAt(0)])]),
    [],
  ]);
  return [...(files.length > 1 ? index : []), ...sections.slice(0, -1)];
}
