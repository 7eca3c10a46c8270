// Measures a landed feature with the tests that later work brings, so that the gaps which those close can go.

import { tmpdir } from 'node:os';
import { isTestFile } from '../checks/file-roles.ts';
import { marksOf } from '../model/gaps.ts';
import type { Proof } from '../model/proof.ts';
import type { Receipt } from '../model/receipt.ts';
import { type FilePatch, readPatch } from '../text/diff.ts';
import { openHistory, patchOf } from '../workspace/history.ts';
import { commitOfTree } from './branch/uncommitted.ts';
import type { WorkTree } from './work-tree.ts';

/** `tree` is the later work. The result is null if that does not hold the feature, or nothing could be measured. */
export async function measureAgain(
  { git, prefix, base, candidate }: WorkTree,
  { work, files, proof, review }: Receipt,
  measureFrom: (base: string) => Promise<Proof>,
): Promise<Proof | null> {
  const history = openHistory(git, { home: tmpdir(), signs: false });
  if (!work || !proof || !(await history.contains(candidate, work.commit))) return null;
  const paths = new Set(files.map(({ path }) => prefix + path));
  const own = (await history.changes(work.base, work.commit)).filter(({ path }) => paths.has(path));
  const laterTests = (await history.changes(base, candidate)).filter(
    ({ path }) => isTestFile(path, null) && !paths.has(path),
  );
  // This tree lacks the feature and the later tests, so they are measured as one change and nothing else differs.
  const without = await history.withSides(candidate, [...own, ...laterTests], 'before');
  const again = await measureFrom(await commitOfTree(git, without, candidate));
  if (again.noAnswer !== null || (again.lines === null && again.grade !== 'proven')) return null;

  const since = await history.changes(work.commit, candidate);
  if (!since.some(({ path }) => paths.has(path) && !isTestFile(path, null))) {
    // Peter has judged the broken old tests, and any reason for having no test.
    const { grade, reason, oldTestsBroken } = proof;
    return { ...again, oldTestsBroken, ...(grade !== 'unproven' && again.grade !== 'proven' && { grade, reason }) };
  }
  // The old proof counts its lines in the commit that Peter reviewed, which git may have pruned.
  const patch = await patchOf(git, review?.commit ?? work.commit, candidate).catch(() => null);
  if (patch === null) return null;
  const patches = new Map(readPatch(patch).map((file) => [file.path, file]));
  return withGapsClosed(proof, again, (path, line) => lineAfter(patches.get(prefix + path), line));
}

/** Later work has edited the feature's files, so `again` measures more than the feature. It speaks only for lines that are left. */
function withGapsClosed(proof: Proof, again: Proof, moved: (path: string, line: number) => number | null): Proof {
  const marks = marksOf(again);
  const markOf = (path: string, line: number) => marks.get(path)?.get(moved(path, line) ?? 0);
  const wasBroken = (path: string) =>
    again.breaks.tried > 0 && !again.omissions.some((left) => left.path === path && left.why !== 'not_compiled');
  const lines = proof.lines?.map(({ path, run, notRun }) => {
    const stillNot = new Set(notRun.filter((line) => (markOf(path, line) ?? 'not_run') === 'not_run'));
    const all = [...run, ...notRun].sort((one, other) => one - other);
    return { path, run: all.filter((line) => !stillNot.has(line)), notRun: [...stillNot] };
  });
  const unnoticedBreaks = proof.unnoticedBreaks.filter(
    ({ path, line }) => markOf(path, line) !== 'run' || !wasBroken(path),
  );
  const noticed = proof.breaks.noticed + proof.unnoticedBreaks.length - unnoticedBreaks.length;
  const isWhole = unnoticedBreaks.length === 0 && lines?.every(({ notRun }) => notRun.length === 0);
  return {
    ...proof,
    ...(isWhole && again.grade === 'proven' && { grade: again.grade, reason: again.reason }),
    lines: lines ?? null,
    unnoticedBreaks,
    breaks: { ...proof.breaks, noticed },
  };
}

/** Null if the patch edits or removes the line. */
function lineAfter(patch: FilePatch | undefined, line: number): number | null {
  let shift = 0;
  for (const { sign, number } of patch?.hunks.flat() ?? []) {
    const before = number - shift;
    if (before > line) break;
    if (sign === '-' && before === line) return null;
    if (sign !== ' ') shift += sign === '+' ? 1 : -1;
  }
  return line + shift;
}
