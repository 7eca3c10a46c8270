// Reads from git what the page shows of each feature's work, within bounds and without secrets.

import pLimit from 'p-limit';
import { isManifest, isTestFile, mayHoldTests } from '../../checks/file-roles.ts';
import type { Evidence } from '../../model/attempt.ts';
import { gapsOf } from '../../model/gaps.ts';
import { namesOfNewTests } from '../../proof/test-names.ts';
import { type FilePatch, type PatchLine, readPatch } from '../../text/diff.ts';
import { beforeCut } from '../../text/printable.ts';
import { plural } from '../../text/quantities.ts';
import type { openWork } from '../../workspace/read-work.ts';

const LINES_ON_PAGE = 20_000;
const LINES_IN_FEATURE = 2000;
const LINES_IN_FILE = 600;
const MOST_FILES = 60;
const MOST_TEST_FILES = 20;
const LONGEST_LINE = 400;

export interface ShownFile extends FilePatch {
  added: number;
  removed: number;
  /** A gap is in it, or it is source. */
  isOfInterest: boolean;
}

export interface ShownChange {
  files: ShownFile[];
  filesLeftOut: number;
  /** `names` is null for a file whose tests were not read. */
  tests: { path: string; names: string[] | null }[];
}

export interface ChangeSource {
  reader: Awaited<ReturnType<typeof openWork>>;
  /** The board's diff is left out, since the tick is no part of the work. */
  boardFile: string | null;
  redact<T>(json: T): Promise<T>;
}

/** One for each feature; null where git no longer has the commits. */
export function readChanges(features: Evidence[], source: ChangeSource): Promise<(ShownChange | null)[]> {
  const room = Math.min(LINES_IN_FEATURE, Math.floor(LINES_ON_PAGE / features.length));
  return pLimit(4).map(features, (feature) => readChange(feature, room, source));
}

async function readChange({ work, proof }: Evidence, room: number, source: ChangeSource): Promise<ShownChange | null> {
  const { reader, boardFile, redact } = source;
  if (!work || work.base === work.commit) return { files: [], filesLeftOut: 0, tests: [] };
  const { base, commit } = work;
  if (!(await reader.findCommit(base)) || !(await reader.findCommit(commit))) return null;

  const withGaps = new Set((proof ? gapsOf(proof) : []).map(({ path }) => path));
  const rankOf = (path: string) =>
    [withGaps.has(path), !isTestFile(path, null) && !isManifest(path), !isManifest(path), true].indexOf(true);
  const patches = readPatch(await reader.diff(base, commit))
    .map((file) => ({ ...file, path: reader.projectPath(file.path) }))
    .filter(({ path }) => path !== boardFile)
    .sort((one, other) => rankOf(one.path) - rankOf(other.path));

  const files: ShownFile[] = [];
  let left = room;
  for (const patch of await withoutSecrets(patches.slice(0, MOST_FILES), redact)) {
    const file = cutTo(patch, Math.min(left, LINES_IN_FILE));
    left -= file.hunks.flat().length;
    files.push({ ...file, isOfInterest: rankOf(file.path) < 2 });
  }

  const tests: ShownChange['tests'] = [];
  for (const { path, oldPath } of patches.filter(({ path }) => mayHoldTests(path))) {
    const versions = () =>
      Promise.all([reader.fileAt(base, oldPath ? reader.projectPath(oldPath) : path), reader.fileAt(commit, path)]);
    const names = tests.length < MOST_TEST_FILES ? namesOfNewTests(path, ...(await versions())) : null;
    if (names?.length !== 0) tests.push({ path, names });
  }
  return { files, filesLeftOut: patches.length - files.length, tests: await redact(tests) };
}

type CountedPatch = Omit<ShownFile, 'isOfInterest'>;

/** A hunk is redacted whole, since a secret such as a private key spans lines. Such a hunk is left out. */
async function withoutSecrets(patches: FilePatch[], redact: ChangeSource['redact']): Promise<CountedPatch[]> {
  const texts = await redact(patches.map(({ hunks }) => hunks.map((hunk) => hunk.map(({ text }) => text).join('\n'))));
  return patches.map((patch, file) => {
    const hunks = patch.hunks.flatMap((hunk, at) => {
      const lines = texts[file]?.[at]?.split('\n') ?? [];
      return lines.length === hunk.length ? [hunk.map((line, row) => ({ ...line, text: lines[row] ?? '' }))] : [];
    });
    const remarks = hunks.length < patch.hunks.length ? ['A part that holds a secret is left out.'] : [];
    const count = (sign: string) => patch.hunks.flat().filter((line) => line.sign === sign).length;
    return { ...patch, hunks, remarks: [...patch.remarks, ...remarks], added: count('+'), removed: count('-') };
  });
}

function cutTo(patch: CountedPatch, room: number): CountedPatch {
  let left = room;
  const hunks = patch.hunks.flatMap((hunk) => {
    const kept = hunk.slice(0, left).map(shortened);
    left -= kept.length;
    return kept.length > 0 ? [kept] : [];
  });
  const rest = patch.hunks.flat().length - room;
  const remarks = rest > 0 ? [`The page has no room for ${plural(rest, 'line')} of this diff.`] : [];
  return { ...patch, hunks, remarks: [...patch.remarks, ...remarks] };
}

function shortened(line: PatchLine): PatchLine {
  if (line.text.length <= LONGEST_LINE) return line;
  const head = beforeCut(line.text.slice(0, LONGEST_LINE));
  return { ...line, text: `${head} [… ${line.text.length - head.length} characters left out]` };
}
