import { type FilePatch, type PatchLine, readPatch } from '../../text/diff.ts';
import { colourLines } from '../../text/syntax.ts';
import { type Line, span } from '../text/line.ts';

export interface DiffLine extends PatchLine {
  /** With syntax colours, which are worked out when it is first drawn. */
  draw(): Line;
}

export interface DiffFile extends FilePatch {
  hunks: DiffLine[][];
  added: number;
  removed: number;
}

/** Lines are coloured this many at a time, so that a long diff opens and scrolls as fast as a short one. */
const COLOURED_TOGETHER = 100;

export function parseDiff(diff: string): DiffFile[] {
  return readPatch(diff).map(({ path, remarks, hunks }) => {
    const count = (sign: string) => hunks.flat().filter((line) => line.sign === sign).length;
    return { path, remarks, hunks: hunks.map((lines) => hunkOf(lines, path)), added: count('+'), removed: count('-') };
  });
}

export function hunkOf(lines: PatchLine[], path: string): DiffLine[] {
  const parsed = lines.map((line) => ({ ...line, text: span(line.text).text }));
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
