// The requests about one feature that edit the board as well as the journal. Each throws a UsageError to refuse.

import { UsageError } from '../errors.ts';
import { isWorkStage } from '../model/attempt.ts';
import { type Feature, featureByKey } from '../model/board.ts';
import { statusOf } from '../model/features.ts';
import { identityOf, keyInFile } from '../model/identity.ts';
import { asAmended, describeReading, rewordingsBetween, withOtherReading } from '../model/meaning.ts';
import { pendingPullOf } from '../model/pulls.ts';
import { landedCommit, type Receipt } from '../model/receipt.ts';
import { draftOf, type FeatureDraft } from '../model/replies.ts';
import type { RequestOf, RunResponse } from '../model/requests.ts';
import type { State } from '../model/state.ts';
import { unfinishedRun } from '../model/state.ts';
import { describeComment, isDroppedInJournal } from '../model/steering.ts';
import type { JobJournal } from '../pipeline/job-context.ts';
import { oneFeature } from '../pipeline/requests.ts';
import { publishAmendments } from '../pipeline/steer/publish-amendments.ts';
import { setCancelled } from '../tasks/edit-board.ts';
import { swapFeatures } from '../tasks/rearrange.ts';
import { requireText, titleOf } from '../text/own-words.ts';
import { oneLine } from '../text/printable.ts';
import type { LiveBoard } from './live-board.ts';

interface Steerable {
  journal: JobJournal;
  tasks: LiveBoard;
}

type Acceptance = Omit<RunResponse, 'ok'>;

/** A follow-up or a small change. It goes in the sprint that the run at hand, or the next one, works on. */
function addRequested({ journal, tasks }: Steerable, draft: FeatureDraft, beside?: Feature): Feature {
  const options = unfinishedRun(journal.state)?.options;
  const scope = options?.sprint ?? options?.tag;
  const { currentSprint, sprints } = tasks.board;
  const own = sprints.find(({ id, status }) => id === beside?.sprint && status !== 'on_hold')?.id;
  const [key = ''] = tasks.addFeatures(scope ?? currentSprint ?? own ?? null, [draft]);
  const feature = featureByKey(tasks.board, key);
  if (!feature) throw new UsageError(`${tasks.file} cannot hold that as a task. Put it in other words.`);
  // If an unfinished feature has the same title, the board gives that one and adds none.
  if (feature.held) throw new UsageError(`${feature.id} asks for that already. ${whyHeld(feature)}`);
  if (statusOf(feature, journal.state) === 'blocked')
    journal.record({ type: 'feature_retried', ...identityOf(feature) });
  return feature;
}

function whyHeld({ id, cancelled }: Feature): string {
  return cancelled
    ? `It is cancelled: \`harness retry ${id}\` brings it back.`
    : 'It is on hold, deferred, optional or in review. Change that on the board first.';
}

/** The board gives an unfinished feature with the same title, which may be past the point where Lucy hears of a comment. */
function requireRoomForComment({ journal: { state } }: Steerable, feature: Feature): void {
  if (state.attempts[feature.key]?.landingCommit || pendingPullOf(state, feature))
    throw new UsageError(`${feature.id} has the same title, and is already built. Begin with other words.`);
}

function whoBuilds({ run, runner }: State, id: string): string {
  const isUnfinished = run && run.life.status !== 'finished';
  if (isUnfinished && runner?.worksOn !== 'pulls' && run.options.phases.some((phase) => phase !== 'plan'))
    return runner ? 'The live run takes it up, ahead of its other features.' : '`harness resume` builds it.';
  const commands = run && !isUnfinished ? '`harness code` or `harness resume`' : '`harness code`';
  return `The next ${commands} builds it, and \`harness code --feature ${id}\` builds only that.`;
}

/** Puts what `harness code "TEXT"` asks for on the board. */
export function addChange(context: Steerable, given: string): Feature {
  const text = requireText(given, 'change');
  const before = context.tasks.board;
  const feature = addRequested(context, draftOf(titleOf(text), { acceptance_criteria: [text] }));
  // Two changes may begin alike, and the rest of this one must not be lost.
  const isUnsaid = featureByKey(before, feature.key) && ![feature.title, ...feature.criteria].includes(text);
  if (!isUnsaid) return feature;
  requireRoomForComment(context, feature);
  context.journal.record({ type: 'comment_added', key: feature.key, about: identityOf(feature), text, place: null });
  return feature;
}

export function serveChange(context: Steerable, { text }: RequestOf<'change'>): Acceptance {
  const { journal } = context;
  const feature = addChange(context, text);
  journal.record({ type: 'feature_requested', ...identityOf(feature), after: null });
  const message = `A run is at work here, so the change joins it as ${feature.id}, under that run's flags.`;
  return { message: `${message} ${whoBuilds(journal.state, feature.id)}`, features: [feature.id] };
}

export function serveComment(context: Steerable, request: RequestOf<'comment'>): Acceptance {
  const { journal, tasks } = context;
  const text = requireText(request.text, 'comment');
  const feature = oneFeature(tasks.board, request.feature);
  const { key, id } = feature;
  const status = statusOf(feature, journal.state);
  const attempt = journal.state.attempts[key];
  // A merge that has begun is never cut short, so the feature counts as landed.
  if (status === 'completed' || attempt?.landingCommit) return commentOnLanded(context, feature, { ...request, text });
  if (feature.held) throw new UsageError(`${id} will not run. ${whyHeld(feature)}`);

  if (status === 'blocked') journal.record({ type: 'feature_retried', ...identityOf(feature) });
  journal.record({ type: 'comment_added', key, about: identityOf(feature), text, place: request.at });
  const reopened = status === 'blocked' ? `${id} is open again. ` : '';
  return {
    message: `${reopened}Lucy gets your comment in her next turn on ${id}, and Peter checks that it is dealt with.`,
  };
}

function commentOnLanded(context: Steerable, original: Feature, { text, at }: RequestOf<'comment'>): Acceptance {
  const { journal } = context;
  const receipt = journal.receipts.get(original.key);
  const commit = receipt && landedCommit(receipt);
  const comment = describeComment({ text, at });
  const draft = draftOf(titleOf(`Follow up ${original.id}: ${text}`), {
    description: `The user commented on ${original.id}, "${original.title}"${commit ? `, which landed as ${commit.slice(0, 7)}` : ''}.`,
    acceptance_criteria: [`This comment is dealt with: ${comment}`],
    dependencies: [original.key],
  });
  const feature = addRequested(context, draft, original);
  requireRoomForComment(context, feature);
  journal.record({ type: 'feature_requested', ...identityOf(feature), after: original.key });
  journal.record({ type: 'comment_added', key: feature.key, about: identityOf(feature), text, place: at });
  const message = `${original.id} has landed, so your comment is the follow-up feature ${feature.id}.`;
  return { message: `${message} ${whoBuilds(journal.state, feature.id)}`, features: [feature.id] };
}

function openReading({ id, readings }: Receipt, wanted: number | null) {
  const open = readings.flatMap((reading, position) =>
    reading.isMeant === null ? { reading, number: position + 1 } : [],
  );
  const [found, other] = open.filter(({ number }) => number === (wanted ?? number));
  if (found && !other) return found;
  if (open.length === 0) throw new UsageError(`No question about ${id} is open.`);
  const list = open.map(({ reading, number }) => `\n  ${number}  ${oneLine(describeReading(reading))}`);
  throw new UsageError(`Say which question about ${id} you mean, with --reading and its number:${list.join('')}`);
}

/** The other reading becomes a follow-up, and the criterion is amended so that nobody holds the old one against it. */
export function serveMeant(context: Steerable, request: RequestOf<'meant'>): Acceptance {
  const { journal, tasks } = context;
  const original = oneFeature(tasks.board, request.feature);
  const { key, id, title } = original;
  const receipt = journal.receipts.get(key);
  if (!receipt)
    throw new UsageError(`${id} has not landed. \`harness revise --feature ${id} "TEXT"\` says what you meant.`);
  const { reading, number } = openReading(receipt, request.number);
  const answer = { type: 'reading_answered', key, number, isMeant: request.isMeant } as const;
  if (request.isMeant) {
    journal.record(answer);
    return { message: `${id} stays as it is.` };
  }

  const draft = draftOf(titleOf(`Follow up ${id}${number > 1 ? ` (${number})` : ''}: ${reading.couldMean}`), {
    description:
      `${id}, "${title}", was built on another reading of this criterion than the user meant, and for the example it ` +
      `now gives: ${reading.does}\nChange the rule, and not just this case. Correct the tests that expect the old reading.`,
    acceptance_criteria: [withOtherReading(reading.criterion, reading)],
    dependencies: [key],
  });
  const feature = addRequested(context, draft, original);
  journal.record({ type: 'feature_requested', ...identityOf(feature), after: key });
  journal.record(answer);
  publishAmendments(context, journal.receipts.get(key) ?? receipt);
  const message = `The other reading is the follow-up feature ${feature.id}.`;
  return { message: `${message} ${whoBuilds(journal.state, feature.id)}`, features: [feature.id] };
}

export function serveDrop({ journal, tasks }: Steerable, request: RequestOf<'drop'>): Acceptance {
  const { state } = journal;
  const { board } = tasks;
  const feature = oneFeature(board, request.feature);
  const { key, id } = feature;
  const attempt = state.attempts[key];
  if (statusOf(feature, state) === 'completed')
    throw new UsageError(`${id} is completed. \`harness undo ${id}\` reverts it.`);
  if (attempt?.landingCommit) throw new UsageError(`${id} is landing. \`harness undo ${id}\` reverts it once it has.`);
  if (feature.cancelled) return { message: `${id} is cancelled already.` };

  const isOnBoard =
    tasks.takesOwnEdits && tasks.edit((file, root) => setCancelled(file, root, keyInFile(feature), true));
  journal.record({ type: 'feature_cancelled', ...identityOf(feature), isOnBoard });
  const freed = board.features
    .filter((other) => other.dependencies.includes(key) && !other.held && statusOf(other, state) !== 'completed')
    .map((other) => other.id);
  const where = state.run?.options.vcs === 'off' ? 'in your folder' : `on ${attempt?.work?.branch}`;
  const sentences = [
    `Dropped ${id}${isOnBoard ? ', and marked it cancelled on the board' : ''}.`,
    attempt?.work && `${isWorkStage(attempt.stage) ? 'Work on it stops. ' : ''}What was done stays ${where}.`,
    freed.length > 0 && `${freed.join(', ')} depended on it, and will go on without it.`,
    `\`harness retry ${id}\` brings it back.`,
  ];
  return { message: sentences.filter(Boolean).join(' '), features: freed };
}

/** What `retry` does for a cancelled feature; null for any other. */
export function restoreCancelled({ journal, tasks }: Steerable, request: RequestOf<'retry'>): Acceptance | null {
  const feature = oneFeature(tasks.board, request.feature);
  const { key, id } = feature;
  if (!feature.cancelled) return null;
  if (isDroppedInJournal(feature, journal.state.steering)) journal.record({ type: 'feature_restored', key });
  if (!tasks.edit((file, root) => setCancelled(file, root, keyInFile(feature), false)))
    throw new UsageError(`${id} is cancelled in ${tasks.file}. Change that there.`);
  // The run may not have stopped working on the feature yet, in which case the work simply goes on.
  const stage = journal.state.attempts[key]?.stage ?? 'queued';
  if (!isWorkStage(stage)) journal.record({ type: 'feature_retried', ...identityOf(feature) });
  return { message: `${id} is open again.` };
}

function describeStatus(feature: Feature, state: State): string {
  return feature.cancelled ? 'cancelled' : statusOf(feature, state).replace('_', ' ');
}

export function serveMove(context: Steerable, { feature: reference, direction }: RequestOf<'move'>): Acceptance {
  const { journal, tasks } = context;
  const feature = oneFeature(tasks.board, reference);
  const { key, id } = feature;
  const standing = describeStatus(feature, journal.state);
  if (standing !== 'pending') throw new UsageError(`${id} is ${standing}. Only a pending feature can be moved.`);
  const open = tasks.board.features.filter(
    (other) =>
      other.key === key ||
      (other.sprint === feature.sprint && !other.held && statusOf(other, journal.state) !== 'completed'),
  );
  const isUp = direction === 'up';
  const neighbour = open[open.findIndex((other) => other.key === key) + (isUp ? -1 : 1)];
  if (!neighbour) throw new UsageError(`${id} is the ${isUp ? 'first' : 'last'} open feature of its sprint.`);
  const status = statusOf(neighbour, journal.state);
  if (status !== 'pending')
    throw new UsageError(`${id} cannot pass ${neighbour.id}, which is ${status.replace('_', ' ')}.`);
  const [upper, lower] = isUp ? [neighbour, feature] : [feature, neighbour];
  if (upper.key in journal.state.steering.requested)
    throw new UsageError(`${upper.id} is a change that you asked for, and those always go first.`);
  tasks.edit((file, root) => swapFeatures(file, root, keyInFile(upper), keyInFile(lower)));
  return { message: `${lower.id} now comes before ${upper.id}.` };
}

export function serveReword(context: Steerable, request: RequestOf<'reword'>): Acceptance {
  const { journal, tasks } = context;
  const title = requireText(request.title, 'title');
  const criteria = request.criteria.map((text) => text.trim()).filter(Boolean);
  const feature = oneFeature(tasks.board, request.feature);
  const attempt = journal.state.attempts[feature.key];
  const isLanding = attempt?.landingCommit || attempt?.stage === 'landed';
  const standing = isLanding ? 'landing' : describeStatus(feature, journal.state);
  if (standing !== 'pending' && standing !== 'in progress')
    throw new UsageError(`${feature.id} is ${standing}. Only a feature that is pending or under way can be reworded.`);
  if (tasks.isWritable && !tasks.takesOwnEdits)
    throw new UsageError('With --vcs off the board cannot be reworded during a turn. Pause the run first.');
  const before = asAmended(feature, attempt).criteria;
  const { id } = tasks.reword(feature, title, criteria, (reworded) => {
    const rewordings = attempt?.work ? rewordingsBetween(before, reworded.criteria) : [];
    journal.record({ type: 'feature_reworded', ...identityOf(reworded), from: feature.key, rewordings });
  });
  return { message: `Reworded ${id}.${attempt?.work ? ' Its work so far is kept.' : ''}`, features: [id] };
}
