import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Argument, type Command } from 'commander';
import { loadHistory } from '../engine/load-history.ts';
import { UsageError } from '../errors.ts';
import { listWork } from '../model/features.ts';
import { PHASES, type Phase } from '../model/options.ts';
import type { WorkSummary } from '../model/receipt.ts';
import { transcriptText } from '../reports/transcript-text.ts';
import { FileFollower } from '../storage/follow-file.ts';
import { lockHolder } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import { prunedCount } from '../storage/prunable.ts';
import {
  listTranscripts,
  parseTranscriptLine,
  recordedPhase,
  subjectOf,
  TRANSCRIPT_ENDS,
  type TranscriptFile,
} from '../storage/transcripts.ts';
import { safeName } from '../text/names.ts';
import { printable } from '../text/printable.ts';
import { plural } from '../text/quantities.ts';
import { count, example, projectOf } from './command-line.ts';
import { print, tell } from './terminal.ts';

export const commands = { logs: defineLogs };

const FOLLOW_MILLISECONDS = 200;

interface Filter {
  phase: Phase | undefined;
  round: number | undefined;
  feature: WorkSummary | undefined;
}

function defineLogs(command: Command): void {
  command
    .addArgument(new Argument('[phase]', 'only this phase').choices(PHASES))
    .option('--round <n>', 'only this round', count)
    .option('--feature <id>', 'only this feature')
    .option('--follow', 'keep printing transcripts until the runner stops')
    .addHelpText(
      'after',
      example('harness logs plan', 'harness logs --feature s1-feat-002 --round 2', 'harness logs --follow'),
    )
    .action(async (phase: Phase | undefined, flags: { round?: number; feature?: string; follow?: boolean }) => {
      const project = projectOf(command);
      const features = listWork(await loadHistory(project));
      const feature = features.findLast(({ id, key }) => id === flags.feature || key === flags.feature);
      if (flags.feature && !feature)
        throw new UsageError(`There are no logs for ${flags.feature}: harness has not worked on a feature of that id.`);

      const filter = { phase, round: flags.round, feature };
      const followers = new Map<string, FileFollower>();
      const printNew = () => printTranscripts(project, filter, features, followers);
      while (flags.follow && lockHolder(project.home) !== null) {
        printNew();
        await sleep(FOLLOW_MILLISECONDS);
      }
      printNew();
      const artifacts = flags.follow ? [] : artifactsOf(project, filter);
      for (const file of artifacts)
        print(`\n── ${relative(project.data, file)}\n\n${readFileSync(file, 'utf8').trimEnd()}`);
      const pruned = prunedCount(project);
      if (pruned > 0) tell(`The \`keep\` setting has pruned ${plural(pruned, 'old transcript')} in this project.`);
      else if (followers.size + artifacts.length === 0) tell('There are no such logs yet.');
    });
}

function phaseOfTranscript(transcript: TranscriptFile, following: TranscriptFile | undefined): Phase {
  const { actor, subject } = transcript;
  if (subject !== '') return 'code';
  if (actor !== 'gates') return actor === 'amy' ? 'test' : 'plan';
  return recordedPhase(transcript) === 'test' || following?.actor === 'amy' ? 'test' : 'code';
}

function printTranscripts(
  project: Project,
  { phase, round, feature }: Filter,
  features: WorkSummary[],
  followers: Map<string, FileFollower>,
): void {
  const ids = new Map(features.map(({ key, id }) => [subjectOf(key), id]));
  const transcripts = listTranscripts(project).filter(
    (transcript, index, all) =>
      (!phase || phase === phaseOfTranscript(transcript, all[index + 1])) &&
      (!round || round === transcript.round) &&
      (!feature || subjectOf(feature.key) === transcript.subject),
  );
  for (const transcript of transcripts) {
    const follower = followers.get(transcript.file) ?? new FileFollower(transcript.file);
    followers.set(transcript.file, follower);
    // A long transcript is replaced when its middle is cut out. Its head stays the same, so that is not printed again.
    const { offset } = follower;
    if (follower.rewindIfReplaced()) follower.offset = Math.min(offset, TRANSCRIPT_ENDS.head);
    follower.readNewLines((text) => {
      const line = parseTranscriptLine(text);
      if (line) process.stdout.write(printable(transcriptText(line, transcript, ids.get(transcript.subject))));
    });
  }
}

function artifactsOf({ data }: Project, { phase, round, feature }: Filter): string[] {
  const folders = PHASES.filter((name) => (!phase || name === phase) && (!feature || name === 'code')).map((name) =>
    join(data, name, feature ? safeName(feature.id) : ''),
  );
  return folders.filter(existsSync).flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith(round ? `_r${round}.md` : '.md'))
      .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
      .map((name) => join(folder, name)),
  );
}
