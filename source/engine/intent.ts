import { statSync } from 'node:fs';
import { z } from 'zod';
import { UsageError } from '../errors.ts';
import { type Board, type Feature, findFeatures } from '../model/board.ts';
import { buildsIssues, deliveryOf, phasesOf } from '../model/delivery.ts';
import { completedKeys, readyFeatures, type Scope, statusOf, unfinishedFeatures } from '../model/features.ts';
import type { Phase, RunOptions } from '../model/options.ts';
import { runOptionsSchema } from '../model/schemas.ts';
import type { State } from '../model/state.ts';
import { finishedAt, isAboutOwnPulls, type Run, unfinishedRun } from '../model/state.ts';
import { oneFeature } from '../pipeline/requests.ts';
import type { Project } from '../storage/project.ts';
import { findBoard } from '../tasks/find-board.ts';
import { latestOptions, optionsIn } from './load-history.ts';

/** An intent crosses from a command to a detached runner as JSON. Its flags are validated once they are whole. */
export const intentSchema = z.object({
  /** `go`: resume the saved run if there is one, else start on the open features. */
  kind: z.enum(['start', 'resume', 'go']),
  flags: z.record(z.string(), z.unknown()),
  once: z.boolean(),
  /** The user's answers about a project that is not set up yet; null where nobody was asked. */
  createGit: z.boolean().nullable(),
  copy: z.array(z.string()).nullable(),
});

/** What a command asks for, before it is set against the saved run and the board. */
export type Intent = Omit<z.infer<typeof intentSchema>, 'flags'> & { flags: Partial<RunOptions> };

export interface RunSetup {
  options: RunOptions;
  isNew: boolean;
}

export function wantsPlan({ kind, flags }: Intent): boolean {
  return kind === 'start' && Boolean(flags.phases?.includes('plan'));
}

function pullFlagsOf({ pullRequests = null, issues = [], label = null }: Partial<RunOptions>): string {
  return JSON.stringify([pullRequests, issues, label]);
}

/** Whether the intent goes on with the saved run or starts another, and with what options. Null: nothing to resume. */
export function setupOf(project: Project, intent: Intent, state: State): RunSetup | null {
  const { kind, flags } = intent;
  const run = state.run && { ...state.run, options: optionsIn(project, state.run) };
  const setup = (isNew: boolean, ...layers: Partial<RunOptions>[]) => {
    const options = runOptionsSchema.parse(Object.assign({}, ...layers));
    return { isNew, options: { ...options, phases: phasesOf(options) } };
  };
  const saved = unfinishedRun({ run });
  const afterChange = run?.options.change ? { change: null, sprint: null } : {};

  if (kind === 'start' && flags.change) {
    if (saved?.options.change === flags.change && saved.life.stopReason !== 'exhausted_stop')
      return setup(false, saved.options, flags);
    // A change keeps to the board of a saved run, whose features would otherwise seem to be gone.
    const { board = null, configFile = null } =
      saved && !deliveryOf(saved.options).usesForge ? latestOptions(project, state) : {};
    return setup(true, { board, configFile }, flags);
  }
  if (kind !== 'start' && saved) {
    // The run ran out of work before its `--until` time. Once that time has passed, it must not stop the resumed run.
    const isLapsed = saved.life.stopReason === 'exhausted_stop' && (saved.options.until ?? Infinity) <= Date.now();
    return setup(false, saved.options, isLapsed ? { until: null } : {}, flags);
  }
  if (kind === 'go') return setup(true, { phases: ['code', 'test'] }, flags);
  if (kind === 'resume') {
    const since = finishedAt(run) ?? 0;
    const { dropped, requested } = state.steering;
    const reopened = Object.values(state.attempts).filter(
      ({ key, stage, startedAt, endedAt }) =>
        stage === 'queued' && (endedAt ?? startedAt) >= since && !(key in dropped),
    );
    if (!run || reopened.length === 0) return null;
    // Following up a small change must not set off the whole board.
    if (run.options.change !== null && reopened.every(({ key }) => key in requested || key === run.options.feature))
      return setup(true, run.options, { until: null }, flags);
    const phases: Phase[] = run.options.phases.includes('test') ? ['code', 'test'] : ['code'];
    return setup(true, run.options, { phases, feature: null, survey: false, until: null }, afterChange, flags);
  }

  const isSameIdea = saved?.options.idea === (flags.idea ?? null) && saved.options.phases.includes('plan');
  if (wantsPlan(intent))
    return saved &&
      isSameIdea &&
      pullFlagsOf(saved.options) === pullFlagsOf(flags) &&
      flags.phases?.includes(saved.phase)
      ? setup(false, saved.options, flags)
      : setup(true, flags);
  if (saved?.phase === 'plan') {
    if (hasOtherBoard(project, flags, saved)) return setup(true, flags);
    throw new UsageError('A plan is under way. `harness resume` goes on with it, and `harness reset --all` drops it.');
  }
  const hasPullsToTest = saved?.phase !== 'test' && isAboutOwnPulls(run);
  // A spec that has just been built is no longer the active one, but it is the one to test.
  const hasJustCoded = !saved && run?.phase === 'code' && !deliveryOf(run.options).usesForge;
  if (flags.phases?.[0] === 'test' && (hasPullsToTest || hasJustCoded))
    return setup(true, { board: latestOptions(project, state).board ?? null }, flags);
  if (!saved || (flags.board ?? saved.options.board) !== saved.options.board) return setup(true, flags);
  // Only a command that asks for pull requests gets them, so one that asks for others, or none, is another run.
  const isSameDelivery = pullFlagsOf(saved.options) === pullFlagsOf(flags);
  const isFromIssues = buildsIssues(saved.options);
  if (!isSameDelivery && (isFromIssues || !deliveryOf(saved.options).proposesBranch || deliveryOf(flags).usesForge))
    return setup(true, flags);
  // The same work asked for again is the same run: its spend and its caps carry over.
  const isAtEnd =
    saved.life.stopReason === 'exhausted_stop' || (isFromIssues && saved.life.stopReason === 'awaiting_merge');
  if (isSameDelivery && flags.phases?.includes(saved.phase) && !isAtEnd)
    return setup(false, saved.options, afterChange, { feature: null, unattended: false, onExhausted: 'stop' }, flags);
  // What follows an unfinished run has to find its work where that landed.
  const { board, configFile, branch, vcs } = latestOptions(project, state);
  return setup(true, { board, configFile, branch, vcs }, flags);
}

/**
 * Whether the user has turned from a stopped plan to another board, by naming it or by writing it since the plan began.
 * An older one may only have been found, by a command that was meant for the plan.
 */
function hasOtherBoard({ root }: Project, { board }: Intent['flags'], plan: Run): boolean {
  const file = findBoard(root, board);
  if (file === null || file === plan.options.board) return false;
  return Boolean(board) || statSync(file).mtimeMs >= plan.startedAt;
}

/** Settles which features a run that starts, or is asked for again, will work on. */
export function chooseWork(intent: Intent, { options, isNew }: RunSetup, board: Board, state: State): void {
  if (isNew && intent.kind !== 'resume') options.tag = board.currentSprint;
  if (intent.kind !== 'start' || options.change !== null) return;
  const feature = onlyFeature(intent, options, board, state);
  options.feature = feature?.key ?? null;
  if (feature && !intent.once && options.tag !== null) options.tag = feature.sprint;
  if (feature && options.sprint !== null) options.sprint = feature.sprint;
}

/** The one feature that `--feature` or `--once` limits the run to. */
function onlyFeature({ flags, once }: Intent, scope: Scope, board: Board, state: State): Feature | null {
  if (flags.feature == null) return once ? (readyFeatures(board, state, scope)[0] ?? null) : null;
  // Task Master's ids repeat in each tag.
  const chosen = findFeatures(board, flags.feature).filter(({ sprint }) => sprint === (scope.sprint ?? scope.tag));
  const feature = oneFeature(board, (chosen.length === 1 && chosen[0]?.key) || flags.feature);
  const { id, key, fault } = feature;
  const completed = completedKeys(board, state);
  const awaited = unfinishedFeatures(board, state, { sprint: null, tag: null }).filter((other) =>
    feature.dependencies.includes(other.key),
  );
  if (completed.has(key)) return feature;
  if (fault) throw new UsageError(`${id} cannot run: ${fault}.`);
  if (feature.cancelled) throw new UsageError(`${id} is cancelled. \`harness retry ${id}\` brings it back.`);
  if (feature.held)
    throw new UsageError(`${id} is on hold, deferred, optional or in review. Change that on the board first.`);
  if (statusOf(feature, state) === 'blocked')
    throw new UsageError(`${id} is blocked. \`harness retry ${id}\` opens it again.`);
  if (awaited.length > 0)
    throw new UsageError(`${id} waits for ${awaited.map((other) => other.id).join(', ')}. Run that first.`);
  return feature;
}
