import { parsePatch, type StructuredPatch, type StructuredPatchHunk, structuredPatch } from 'diff';

/** It ends a patch that was too long to take whole. */
export const CUT_OFF = '[… the diff is cut off here …]';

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

export interface PatchLine {
  sign: string;
  text: string;
  /** In the new file. For a line that is gone, that of the line which now stands there. */
  number: number;
  /** In the file that holds the line. */
  shownNumber: number;
}

export interface FilePatch {
  path: string;
  /** Set if it was renamed. */
  oldPath?: string | undefined;
  /** What git says of the file, such as that it was renamed. */
  remarks: string[];
  hunks: PatchLine[][];
}

/** The files of a patch in git's form. One that was cut off is read up to its last whole hunk. */
export function readPatch(patch: string): FilePatch[] {
  const isCut = patch.endsWith(`\n${CUT_OFF}`);
  const end = isCut ? Math.max(patch.lastIndexOf('\n@@ '), patch.lastIndexOf('\ndiff --git ')) : patch.length;
  // With `diff.suppressBlankEmpty`, the last line may be an empty one that counts.
  const files = parsePatch(`${patch.slice(0, end)}\n`)
    .filter(({ isGit }) => isGit)
    .map((file) => ({
      path: pathOf(file),
      ...(file.isRename && { oldPath: file.oldFileName?.slice('a/'.length) }),
      remarks: remarksOn(file),
      hunks: file.hunks.map(numbered),
    }));
  if (isCut) files.at(-1)?.remarks.push(CUT_OFF);
  return files;
}

export function linesAdded({ hunks }: FilePatch): PatchLine[] {
  return hunks.flat().filter(({ sign }) => sign === '+');
}

function pathOf({ oldFileName = '', newFileName = '' }: StructuredPatch): string {
  return (newFileName === '/dev/null' ? oldFileName : newFileName).slice('b/'.length);
}

function remarksOn({ isRename, isDelete, isBinary, oldFileName = '', oldMode, newMode }: StructuredPatch): string[] {
  return [
    isRename && `renamed from ${oldFileName.slice('a/'.length)}`,
    isDelete && 'deleted file',
    isBinary && 'binary file',
    newMode && (oldMode ?? '100644') !== newMode && `new mode ${newMode}`,
  ].filter((remark) => typeof remark === 'string');
}

function numbered({ lines, oldStart, newStart }: StructuredPatchHunk): PatchLine[] {
  let [oldNumber, number] = [oldStart, newStart];
  return lines
    .filter((line) => !line.startsWith('\\'))
    .map((line) => {
      const sign = line[0] ?? ' ';
      const read = { sign, text: line.slice(1), number, shownNumber: sign === '-' ? oldNumber : number };
      if (sign !== '+') oldNumber += 1;
      if (sign !== '-') number += 1;
      return read;
    });
}
