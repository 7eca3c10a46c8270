// What becomes of the user's comments, drops and small changes once they are journalled.

import type { Attempt, Evidence } from '../../model/attempt.ts';
import { newAttempt } from '../../model/attempt.ts';
import { type Board, featureByKey, type Identity } from '../../model/board.ts';
import { workOn } from '../../model/features.ts';
import { identitiesIn, identityOf, isSameFeature } from '../../model/identity.ts';
import { amend, describeRewording, withOtherReading } from '../../model/meaning.ts';
import type { State } from '../../model/state.ts';
import { attemptOf, unfinishedRun } from '../../model/state.ts';
import { describeComment, describeDropped, openComments } from '../../model/steering.ts';
import { addUsage, counted } from '../../model/usage.ts';
import { bullets } from '../../text/markdown.ts';
import type { Action } from '../actions.ts';
import { record } from '../actions.ts';
import type { Exits, Handlers, Inputs } from '../stage.ts';
import { closeCheckpoints, grantRounds, queueAgain, sendBack, update } from '../state-edits.ts';

/** A turn that saves work is left to end. Whatever would judge or land work that is about to change is stopped. */
export function deliverComments(state: State): Action[] {
  const isDue = ({ key, stage, landingCommit }: Attempt) =>
    !['queued', 'start', 'split', 'landed'].includes(stage) &&
    landingCommit === null &&
    !state.steps.some(({ savesWork, feature }) => savesWork && feature === key);
  return [...new Set(state.steering.comments.map(({ key }) => key))]
    .flatMap((key) => state.attempts[key] ?? [])
    .filter(isDue)
    .map(({ key }) => record({ type: 'comments_delivered', key }, key));
}

/** Takes in the board's new numbers, and names what the user said about a feature that it no longer has. */
export function followIdentities(inputs: Inputs): Action[] {
  const { state, board } = inputs;
  const inHand = new Map(identitiesIn(state).map(({ key, id }) => [key, id]));
  const renumbered = board.features
    .filter(({ key, id, isRenumbered }) => isRenumbered && id !== (inHand.get(key) ?? workOn(inputs, key)?.id ?? id))
    .map(({ key, id }) => ({ key, id }));
  if (renumbered.length > 0) return [record({ type: 'features_renumbered', features: renumbered })];

  const remarks = [
    ...[...state.messages, ...state.steering.comments].flatMap(({ about, text }) => (about ? { about, text } : [])),
    ...Object.values(state.attempts).flatMap((about) => openComments(about).map(({ text }) => ({ about, text }))),
  ];
  const gone = remarks.find(({ about }) => hasLeft(board, about))?.about;
  if (!gone) return [];
  const texts = remarks.filter(({ about }) => about.key === gone.key).map(({ text }) => text);
  return [record({ type: 'remarks_dropped', key: gone.key, title: gone.title, remarks: texts })];
}

/** A feature of a sprint that the board lacks is on another board, or in the archive. */
function hasLeft(board: Board, known: Identity): boolean {
  const feature = featureByKey(board, known.key);
  return feature ? !isSameFeature(known, feature) : board.sprints.some(({ id }) => id === known.sprint);
}

/** Whether the user has added the feature to this run. */
export function isRequestedInRun({ steering, run }: State, key: string): boolean {
  return steering.requested[key]?.run === run?.id;
}

export function steerHandlers(to: Exits<'commented'>) {
  return {
    events: {
      comment_added(state, { key, about, text, place }) {
        state.steering.comments.push({ key, about, text, at: place });
      },

      comments_delivered(state, { key }) {
        const attempt = attemptOf(state, key);
        const comments = state.steering.comments.filter((comment) => comment.key === key);
        state.steering.comments = state.steering.comments.filter((comment) => comment.key !== key);
        attempt.comments.push(...comments.map(({ key, about, ...comment }) => ({ ...comment, closedInRound: null })));
        grantRounds(attempt);
        // The green work that a dropped retry would go back to has not dealt with these comments.
        attempt.proofRetry.before = null;
        closeCheckpoints(
          state,
          ({ feature, cause }) => feature === key && ['feature', 'clash', 'rounds'].includes(cause),
        );
        if (attempt.stage === 'blocked') queueAgain(state, attempt);
        else if (attempt.stage !== to.commented)
          sendBack(attempt, to.commented, { from: 'comment', text: comments.map(describeComment).join('\n') });
      },

      feature_cancelled(state, event) {
        if (!event.isOnBoard) state.steering.dropped[event.key] = identityOf(event);
      },

      feature_restored(state, { key }) {
        delete state.steering.dropped[key];
      },

      feature_requested(state, event) {
        const run = unfinishedRun(state);
        state.steering.requested[event.key] = { run: run?.id ?? null, after: event.after };
        // `resume` looks for an attempt that has been queued since the last run ended.
        state.attempts[event.key] ??= { ...newAttempt(event, state.at), board: { published: 'pending', tick: null } };
        if (run?.phase !== 'code') return;
        run.codeOutcome = null;
        closeCheckpoints(state, ({ cause }) => cause === 'phase');
      },

      feature_reworded(state, event) {
        const { from, key } = event;
        for (const identity of identitiesIn(state)) if (identity.key === from) update(identity, identityOf(event));
        if (from !== key) changeKey(state, from, key);
        const attempt = state.attempts[key];
        if (!attempt) return;
        for (const rewording of event.rewordings)
          attempt.amendments.push({ ...rewording, by: 'edit', messages: [], isOnBoard: true });
        attempt.amendments = onBoard(attempt);
        if (event.rewordings.length === 0) return;
        // The rewording goes to Lucy as a comment, which lets her turn end, keeps her work, and stops whatever would
        // judge or land it.
        const changes = bullets(event.rewordings.map(describeRewording));
        const text = `The criteria have changed. Keep the work that still fits them.\n${changes}`;
        state.steering.comments.push({ key, about: identityOf(event), text, at: null, isRewording: true });
      },

      amendments_published(state, { key, fingerprint }, receipts) {
        const [attempt, receipt] = [state.attempts[key], receipts.get(key)];
        for (const identity of identitiesIn(state)) if (identity.key === key) identity.fingerprint = fingerprint;
        if (attempt) attempt.amendments = onBoard(attempt);
        if (receipt) receipts.put({ ...receipt, fingerprint, amendments: onBoard(receipt) });
      },

      reading_answered(_state, { key, number, isMeant }, receipts) {
        const receipt = receipts.get(key);
        const reading = receipt?.readings[number - 1];
        if (!receipt || !reading) return;
        // The answer to another reading may have changed the same criterion.
        const earlier = receipt.amendments.filter(({ by }) => by === 'reading');
        const [from = reading.criterion] = amend([reading.criterion], earlier);
        const to = withOtherReading(from, reading);
        receipts.put({
          ...receipt,
          readings: receipt.readings.with(number - 1, { ...reading, isMeant }),
          amendments: receipt.amendments.concat(
            isMeant ? [] : { from, to, by: 'reading', messages: [], isOnBoard: false },
          ),
        });
      },

      features_renumbered(state, { features }, receipts) {
        const ids = new Map(features.map(({ key, id }) => [key, id]));
        for (const identity of identitiesIn(state)) identity.id = ids.get(identity.key) ?? identity.id;
        for (const { key, id } of features) {
          const receipt = receipts.get(key);
          if (receipt) receipts.put({ ...receipt, id });
        }
      },

      remarks_dropped(state, event) {
        const { key } = event;
        const attempt = state.attempts[key];
        state.messages = state.messages.filter(({ feature }) => feature !== key);
        state.steering.comments = state.steering.comments.filter((comment) => comment.key !== key);
        if (attempt) attempt.comments = attempt.comments.filter(({ closedInRound }) => closedInRound !== null);
        state.run?.warnings.push(describeDropped(event));
      },

      question_spent({ run }, { usage, usd }) {
        if (!run) return;
        update(run.spend, addUsage(run.spend, usage));
        run.spend.usd += usd ?? 0;
        run.spend.unpricedTurns += Number(usd === null);
        run.tokensByPersona.lucy = (run.tokensByPersona.lucy ?? 0) + counted(usage);
      },
    },
  } satisfies Handlers;
}

function onBoard({ amendments }: Evidence): Evidence['amendments'] {
  return amendments.map((amendment) => ({ ...amendment, isOnBoard: true }));
}

function changeKey({ attempts, steering, messages }: State, from: string, key: string): void {
  const [attempt, request] = [attempts[from], steering.requested[from]];
  delete attempts[from];
  delete steering.requested[from];
  if (attempt) attempts[key] = attempt;
  if (request) steering.requested[key] = request;
  for (const comment of steering.comments) if (comment.key === from) comment.key = key;
  for (const message of messages) if (message.feature === from) message.feature = key;
}
