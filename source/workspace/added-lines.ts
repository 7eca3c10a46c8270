import type { Commits } from './checkout.ts';
import { ABSENT, type FileChange, SUBMODULE } from './history.ts';

/** A new file may have up to 50 MB. */
const LONGEST_BINARY = 2 ** 26;

export interface Added {
  /** From the top of the repository. */
  path: string;
  text: string;
  /** The number in the file of each line of `text`; null for a binary file. */
  lines: number[] | null;
}

/** What these changes of the commit add. A file for which git gives no diff counts whole. */
export async function addedLines(
  { git, history }: Commits,
  base: string,
  commit: string,
  changes: FileChange[],
): Promise<Added[]> {
  const patch = changes.some(({ added }) => added > 0) ? await history.barePatch(base, commit) : '';
  const byBlob = linesByBlob(patch);
  const earlier = new Set(changes.map(({ before }) => before.id));
  const found: Added[] = [];
  for (const { path, after, added, removed } of changes) {
    if (after.mode === ABSENT || after.mode === SUBMODULE || earlier.has(after.id)) continue;
    const lines = byBlob.get(after.id);
    if (lines) found.push({ path, text: [...lines.values()].join('\n'), lines: [...lines.keys()] });
    else if (added + removed === 0) {
      const text = await git.run(['cat-file', 'blob', after.id], { limit: LONGEST_BINARY });
      found.push({ path, text, lines: text.includes('\0') ? null : text.split('\n').map((_, index) => index + 1) });
    }
  }
  return found;
}

/** A file is known here by its new blob, because git quotes some paths in a patch. */
function linesByBlob(patch: string): Map<string, Map<number, string>> {
  const byBlob = new Map<string, Map<number, string>>();
  let blob = '';
  let number: number | null = null;
  for (const line of patch.split('\n')) {
    if (line.startsWith('diff ')) number = null;
    else if (line.startsWith('index ')) blob = /\.\.(\w+)/.exec(line)?.[1] ?? '';
    else if (line.startsWith('@@ ')) number = Number(/\+(\d+)/.exec(line)?.[1]);
    else if (line.startsWith('+') && number !== null)
      byBlob.set(blob, (byBlob.get(blob) ?? new Map<number, string>()).set(number++, line.slice(1)));
  }
  return byBlob;
}
