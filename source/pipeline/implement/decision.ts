import { limitsOf } from '../../config/limits.ts';
import type { RoundReport } from '../../model/account.ts';
import { type Attempt, workOf } from '../../model/attempt.ts';
import { openFindings } from '../../model/findings.ts';
import type { LucyReply } from '../../model/replies.ts';
import { attemptOf } from '../../model/state.ts';
import { joinParts } from '../../text/markdown.ts';
import { plural } from '../../text/quantities.ts';
import type { Action } from '../actions.ts';
import { askAtCheckpoint, job } from '../actions.ts';
import type { Exits, Situation, Stage } from '../stage.ts';
import { block, blockIfSkipped, grantRounds, moveTo, moveWork, openCheckpoint, sendBack } from '../state-edits.ts';
import { takeTurn } from '../turns/decision.ts';
import { lucyBrief } from './brief.ts';

const MAX_IDLE_ROUNDS = 2;
const FAILURES_BEFORE_STRONGER = 2;
const ASKS_FOR_SPLIT = /^split(?:$|:| it\b| this\b)/i;

/** Lucy builds the feature, in as many rounds as the limit allows. */
export function implementStage(to: Exits<'done' | 'overridden' | 'tooBig'>) {
  return {
    decide(situation, { feature, attempt, lane }) {
      if (!hasRoundsLeft(situation, attempt))
        return [attempt.proofRetry.before ? dropRetry(attempt) : askAboutRounds(attempt)];
      return takeTurn(situation, {
        persona: 'lucy',
        writes: true,
        savesWork: true,
        keepsConversation: true,
        feature: feature.key,
        round: attempt.round + 1,
        lane,
        isStronger:
          hasStronger(situation) && (feature.isLarge === true || attempt.rounds.failed >= FAILURES_BEFORE_STRONGER),
        brief: (context, continuing) => lucyBrief(context, feature, continuing),
      });
    },

    events: {
      work_saved(state, { key, commit, isIdle, dropped }) {
        const attempt = attemptOf(state, key);
        moveWork(attempt, { commit });
        attempt.green = false;
        attempt.rounds.isIdle = isIdle;
        // The lane is put back before each turn, so an edit that she does not repeat is no longer held against her.
        const earlier = attempt.leftOut.filter(({ path }) => !dropped.some((edit) => edit.path === path));
        attempt.leftOut = [...earlier.map((edit) => ({ ...edit, isNeeded: false })), ...dropped];
      },
    },

    replies: {
      lucy(state, { reply }, { feature }) {
        const attempt = attemptOf(state, feature);
        attempt.round += 1;
        attempt.lucy = reply;
        attempt.reports = [...attempt.reports, reportOf(attempt, reply)];
        const said = joinParts(reply.summary, reply.notes);
        // If she cannot write better tests, the feature goes on with those that it has.
        const givesUpRetry =
          reply.outcome === 'blocked' && attempt.proofRetry.before !== null && attempt.feedback?.from === 'proof';
        if (reply.outcome === 'done' || givesUpRetry) moveTo(attempt, to.done);
        else if (reply.outcome === 'blocked') block(state, attempt, said || 'Lucy gave up, and gave no reason');
        else
          openCheckpoint(state, { cause: 'question', feature, title: `Lucy asks about ${attempt.id}`, detail: said });
      },
    },

    answers: {
      question(state, { choice, text }, { feature, detail: question }) {
        const attempt = attemptOf(state, feature);
        if (choice === 'approve') {
          attempt.notes.push(`You asked: ${question}\nThe answer: ${text}`);
          attempt.rounds.free += 1;
        } else attempt.assumptions.push(question);
        sendBack(attempt, attempt.stage, { from: 'question', text: choice === 'approve' ? text : '' });
      },

      rounds(state, answer, checkpoint) {
        const attempt = attemptOf(state, checkpoint.feature);
        if (answer.choice === 'approve') {
          for (const finding of openFindings(attempt)) finding.closed = { by: 'user', round: attempt.round };
          attempt.approval = 'overridden';
          moveTo(attempt, to.overridden);
        } else if (answer.choice === 'revise') {
          attempt.notes.push(answer.text);
          grantRounds(attempt);
          if (ASKS_FOR_SPLIT.test(answer.text.trim())) moveTo(attempt, to.tooBig);
        } else blockIfSkipped(state, answer, checkpoint);
      },
    },
  } satisfies Stage;
}

function reportOf(
  { round, rounds: { isIdle } }: Attempt,
  { outcome, summary, notes, overview, commit_type, commit_subject, criteria_changed }: LucyReply,
): RoundReport {
  return { round, isIdle, outcome, summary, notes, overview, commit_type, commit_subject, criteria_changed };
}

function hasStronger({ config }: Situation): boolean {
  return config.personas.lucy?.stronger !== undefined;
}

export function hasRoundsLeft(situation: Situation, attempt: Attempt): boolean {
  const { round, rounds, contributions } = attempt;
  // A model that is stuck hands over before the user is asked.
  const handsOver =
    hasStronger(situation) &&
    rounds.failed >= FAILURES_BEFORE_STRONGER &&
    !contributions.some((agent) => agent.isStronger && agent.rounds.length > 0);
  const { codeRounds } = limitsOf(situation.run.options, situation.config);
  return (rounds.idle < MAX_IDLE_ROUNDS || handsOver) && round - rounds.free < codeRounds;
}

function dropRetry({ key, lane }: Attempt): Action {
  return job('drop retry', { feature: key, lane }, async ({ journal, openWorkspace }) => {
    const workspace = await openWorkspace();
    journal.record({ type: 'proof_retry_dropped', key });
    const { branch, commit } = workOf(attemptOf(journal.state, key));
    await workspace.setBranch(branch, commit);
  });
}

function askAboutRounds({ key, id, round, rounds, feedback, green }: Attempt): Action {
  const title =
    rounds.idle >= MAX_IDLE_ROUNDS
      ? `${id} changed nothing in ${MAX_IDLE_ROUNDS} rounds`
      : `${id} is not done after ${plural(round, 'round')}`;
  return askAtCheckpoint({
    cause: 'rounds',
    feature: key,
    title,
    detail: feedback?.text ?? '',
    without: green ? [] : ['approve'],
  });
}
