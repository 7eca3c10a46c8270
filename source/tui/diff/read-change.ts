import type { Project } from '../../storage/project.ts';
import { openWork } from '../../workspace/read-work.ts';
import { type DiffFile, hunkOf, parseDiff } from './parse.ts';
import { type Spot, showsLine } from './rows.ts';

const CONTEXT_LINES = 3;

export interface DiffSource {
  project: Project;
  isSnapshot: boolean;
  base: string;
  commit: string;
  /** The board is left out of the diff, since its tick is no part of the work. */
  boardFile: string | null;
  /** Lines to show, even if they did not change. */
  spots: Spot[];
}

export async function readChange({
  project,
  isSnapshot,
  base,
  commit,
  boardFile,
  spots,
}: DiffSource): Promise<DiffFile[]> {
  const reader = await openWork(project, isSnapshot);
  const files = parseDiff(await reader.diff(base, commit))
    .map((file) => ({ ...file, path: reader.projectPath(file.path) }))
    .filter(({ path }) => path !== boardFile);
  for (const { path, line } of spots) {
    const known = files.find((file) => file.path === path);
    if (path === null || line === null || (known && showsLine(known, line))) continue;
    const lines = (await reader.fileAt(commit, path))?.split('\n') ?? [];
    if (line > lines.length) continue;
    const file = known ?? { path, remarks: ['This file did not change.'], hunks: [], added: 0, removed: 0 };
    if (!known) files.push(file);
    addContext(file, lines, line);
  }
  return files;
}

/** A hunk of the unchanged lines around one, as far as no other hunk has them. */
function addContext(file: DiffFile, lines: string[], line: number): void {
  const isFree = (number: number) =>
    Math.abs(number - line) <= CONTEXT_LINES && number >= 1 && number <= lines.length && !showsLine(file, number);
  let [first, last] = [line, line];
  while (isFree(first - 1)) first -= 1;
  while (isFree(last + 1)) last += 1;
  const unchanged = lines
    .slice(first - 1, last)
    .map((text, index) => ({ sign: ' ', text, number: first + index, shownNumber: first + index }));
  file.hunks.push(hunkOf(unchanged, file.path));
  file.hunks.sort(([one], [other]) => Number(one?.number) - Number(other?.number));
}
