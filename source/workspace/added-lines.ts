import { linesAdded, type PatchLine, readPatch } from '../text/diff.ts';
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
  // Names that differ only in final spaces read as one. Their counts then disagree with git's, so they count whole.
  const byPath = new Map<string, PatchLine[]>();
  for (const file of readPatch(patch)) byPath.set(file.path, [...(byPath.get(file.path) ?? []), ...linesAdded(file)]);
  const earlier = new Set(changes.map(({ before }) => before.id));
  const found: Added[] = [];
  for (const { path, after, added, removed } of changes) {
    if (after.mode === ABSENT || after.mode === SUBMODULE || earlier.has(after.id)) continue;
    const lines = byPath.get(path);
    if (added > 0 && lines?.length === added)
      found.push({ path, text: lines.map(({ text }) => text).join('\n'), lines: lines.map(({ number }) => number) });
    else if (added > 0 || removed === 0) {
      const text = await git.run(['cat-file', 'blob', after.id], { limit: LONGEST_BINARY });
      found.push({ path, text, lines: text.includes('\0') ? null : text.split('\n').map((_, index) => index + 1) });
    }
  }
  return found;
}
