import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { keysIn } from '../model/pulls.ts';
import type { Receipts } from '../model/receipt.ts';
import type { State } from '../model/state.ts';
import { unfinishedRun } from '../model/state.ts';
import {
  beyondKeep,
  DAY_MILLISECONDS,
  measureTranscript,
  type Prunable,
  removeTranscripts,
} from '../storage/prunable.ts';
import { listTranscripts, subjectOf, type TranscriptFile } from '../storage/transcripts.ts';
import type { Runner } from './runner.ts';

/** Looking at more transcripts than this takes long enough to be done only once a day. */
const QUICK_TO_MEASURE = 2000;

/** Removes the transcripts, idle lanes and stored installs that `keep` has no room for. */
export async function prune(runner: Runner): Promise<void> {
  const { project, state, settings } = runner;
  const { keep } = settings.config;
  const stamp = join(project.home, 'last-pruned');
  if ((keep.days === 0 && keep.megabytes === 0) || wasWrittenToday(stamp, JSON.stringify(keep))) return;

  const workspace = await runner.openWorkspace();
  const isRunOver = !unfinishedRun(state);
  const lanes = await workspace.idleLanes({ features: Object.keys(state.attempts), numbered: !isRunOver });
  const listed = listTranscripts(project);
  const isNeeded = neededIn(state, runner.journal.receipts);
  const transcripts = listed.flatMap((transcript) => {
    const { file } = transcript;
    const stored = measureTranscript(file);
    return stored ? [{ ...stored, file, isNeeded: isNeeded(transcript, stored) }] : [];
  });

  const items = [...transcripts, ...lanes.map((lane) => ({ ...lane, isNeeded: false }))];
  const doomed = beyondKeep(items, keep);
  // An install can be made again and a transcript cannot, so installs get only the room that is left.
  const gone = new Set(doomed);
  const staying = items.filter((item) => !gone.has(item)).map((item) => ({ ...item, isNeeded: true }));
  const installs = workspace.storedInstalls().map((install) => ({ ...install, isNeeded: false }));
  doomed.push(...beyondKeep([...staying, ...installs], keep));
  removeTranscripts(
    project,
    doomed.flatMap((item) => ('file' in item ? [item.file] : [])),
  );
  for (const item of doomed) if ('remove' in item) await item.remove();
  if (listed.length > QUICK_TO_MEASURE) writeFileSync(stamp, JSON.stringify(keep));
}

function neededIn(
  { run, attempts, pulls }: State,
  receipts: Receipts,
): (transcript: TranscriptFile, stored: Prunable) => boolean {
  const proposed = pulls.flatMap((pull) => (pull.isSettled ? [] : keysIn(pull, receipts)));
  const unlanded = new Set([...Object.keys(attempts), ...proposed].map(subjectOf));
  // A reset gives the run a new id, so its earlier steps are known by their time.
  return ({ step, subject }, { changedAt }) =>
    unlanded.has(subject) ||
    (run !== null && run.life.status !== 'finished' && (step >= run.id || changedAt >= run.startedAt));
}

function wasWrittenToday(file: string, text: string): boolean {
  const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Date.now() - writtenAt < DAY_MILLISECONDS && readFileSync(file, 'utf8') === text;
}
