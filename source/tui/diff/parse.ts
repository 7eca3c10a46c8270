import { type Line, span } from '../text/line.ts';
import { colourLines } from './syntax.ts';

export interface DiffLine {
  sign: string;
  /** In the new file. For a line that is gone, that of the line which now stands there. */
  number: number;
  /** In the file that holds the line. */
  shownNumber: number;
  text: string;
  /** With syntax colours, which are worked out when it is first drawn. */
  draw(): Line;
}

export interface DiffFile {
  path: string;
  /** What git says of the file, such as that it was renamed. */
  remarks: string[];
  hunks: DiffLine[][];
  added: number;
  removed: number;
}

/** Lines are coloured this many at a time, so that a long diff opens and scrolls as fast as a short one. */
const COLOURED_TOGETHER = 100;
const HUNK_HEADER = /^@@ -(\d+)\S* \+(\d+)/;

export function parseDiff(diff: string): DiffFile[] {
  return diff
    .split(/(?:^|\n)diff --git /)
    .slice(1)
    .map(parseFile);
}

function parseFile(patch: string): DiffFile {
  const [head = '', ...bodies] = patch.replace(/\n$/, '').split(/\n(?=@@ )/);
  const [names = '', ...header] = head.split('\n');
  const path = / "?b\/(.*?)"?$/.exec(names)?.[1] ?? names;
  const hunks = bodies.map((body) => parseHunk(body, path));
  const count = (sign: string) => hunks.flat().filter((line) => line.sign === sign).length;
  const remarks = header.filter((line) => !/^(index|---|\+\+\+|similarity|new file mode 100644)( |$)/.test(line));
  return { path, remarks, hunks, added: count('+'), removed: count('-') };
}

function parseHunk(body: string, path: string): DiffLine[] {
  const [header = '', ...lines] = body.split('\n');
  const [, oldStart, newStart] = HUNK_HEADER.exec(header) ?? [];
  return hunkOf(lines, path, Number(newStart), Number(oldStart));
}

/** `lines` each begin with their sign. */
export function hunkOf(lines: string[], path: string, newStart: number, oldStart = newStart): DiffLine[] {
  let [oldNumber, newNumber] = [oldStart, Math.max(1, newStart)];
  const parsed = lines
    .filter((line) => !line.startsWith('\\'))
    .map((line) => {
      const sign = /^[-+ ]?/.exec(line)?.[0] ?? '';
      const numbers = { number: newNumber, shownNumber: sign === '-' ? oldNumber : newNumber };
      if (sign !== '+') oldNumber += 1;
      if (sign !== '-') newNumber += 1;
      return { sign: sign || ' ', text: span(line.slice(sign.length)).text, ...numbers };
    });

  const blocks: Line[][] = [];
  function colouredAt(index: number): Line {
    const block = Math.floor(index / COLOURED_TOGETHER);
    const together = parsed.slice(block * COLOURED_TOGETHER, (block + 1) * COLOURED_TOGETHER);
    blocks[block] ??= colourLines(
      together.map(({ sign, text }) => (sign === '-' ? '' : text)),
      path,
    );
    return blocks[block][index % COLOURED_TOGETHER] ?? [];
  }
  return parsed.map((line, index) => ({
    ...line,
    draw: () => (line.sign === '-' ? [span(line.text, 'removed')] : colouredAt(index)),
  }));
}
