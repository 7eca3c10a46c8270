import { isUtf8 } from 'node:buffer';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { FileEdit } from './prepare.ts';

/** Finding the shortest diff takes time that grows with the square of this. */
const MAX_CHANGED_LINES = 2000;

const HIDDEN = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** A unified diff for a person to judge, so characters that could hide text on a terminal are spelled out. */
export function diffOf(edits: FileEdit[]): string {
  return edits
    .map(patchOf)
    .join('')
    .replaceAll('\r\n', '\n')
    .replace(HIDDEN, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function patchOf({ path, before, after }: FileEdit): string {
  const [from, to] = [before ? `a/${path}` : '/dev/null', after ? `b/${path}` : '/dev/null'];
  const title = `diff --git a/${path} b/${path}\n`;
  if (before && !isUtf8(before)) return `${title}Binary files ${from} and ${to} differ\n`;
  const [old, next] = [before?.toString() ?? '', after?.toString() ?? ''];
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY, maxEditLength: MAX_CHANGED_LINES };
  const patch = createTwoFilesPatch(from, to, old, next, undefined, undefined, options);
  return title + (patch ?? `--- ${from}\n+++ ${to}\n${wholeFileHunk(old, next)}`);
}

function wholeFileHunk(old: string, next: string): string {
  const linesOf = (text: string, sign: string) => (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line) => sign + line);
  const [removed, added] = [linesOf(old, '-'), linesOf(next, '+')];
  const range = ({ length }: string[]) => `${Math.min(1, length)},${length}`;
  const lines = [...removed, ...added].map((line) =>
    line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`,
  );
  return `@@ -${range(removed)} +${range(added)} @@\n${lines.join('')}`;
}
