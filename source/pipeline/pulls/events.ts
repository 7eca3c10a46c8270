import { newAttempt } from '../../model/attempt.ts';
import type { Identity } from '../../model/board.ts';
import { identityOf } from '../../model/identity.ts';
import type { FollowUpItem } from '../../model/pull-events.ts';
import type { FollowUp, Pull } from '../../model/pulls.ts';
import { counting, findFollowUp, keysIn, newPull, openedOf, openPulls, pullById, sprintOf } from '../../model/pulls.ts';
import { receiptOf } from '../../model/receipt.ts';
import type { State } from '../../model/state.ts';
import { attemptOf, runOf } from '../../model/state.ts';
import { takeLanding } from '../deliver/decision.ts';
import type { Handlers, ReceiptBook } from '../stage.ts';
import { block, closeCheckpoints, finishRun, moveTo, putDown, swapProofs, update } from '../state-edits.ts';

export function followUpOf(state: State, key: string): { pull: Pull; followUp: FollowUp } {
  const found = findFollowUp(state, key);
  if (!found) throw new Error(`Expected the follow-up ${key}, and there is none`);
  return found;
}

/** Its title becomes the commit's subject, so it holds no text from the forge, which could close an issue. */
export function identityOfFollowUp(pull: Pull, { key, id, items }: FollowUp): Identity {
  const kinds = new Set(items.map(({ kind }) => kind));
  const parts = [kinds.has('check') && 'make the red checks pass', kinds.has('comment') && 'address the review'];
  const what = kinds.has('conflict')
    ? `resolve the conflicts with ${openedOf(pull).base}`
    : parts.filter(Boolean).join(' and ');
  return { key, id, sprint: sprintOf(pull), title: `Fix: ${what}`, fingerprint: key };
}

function linkReceipts(pull: Pull, receipts: ReceiptBook): void {
  const { number, url, state } = openedOf(pull);
  for (const receipt of keysIn(pull, receipts).flatMap((key) => receipts.get(key) ?? []))
    receipts.put({ ...receipt, pullRequest: { number, url, state, hasTicks: pull.hasTicks } });
}

/** For a feature whose own pull request will never be merged. Its work stays on its branch, for `retry`. */
function setAside(state: State, { hasTicks, features }: Pull, reason: string, receipts: ReceiptBook): void {
  for (const receipt of hasTicks ? [] : features.flatMap(({ key }) => receipts.get(key) ?? [])) {
    state.attempts[receipt.key] = { ...newAttempt(receipt, state.at), ...structuredClone(receipt) };
    block(state, attemptOf(state, receipt.key), reason);
    receipts.remove(receipt.key);
  }
}

function forgetBranch(state: State, branch: string | null): void {
  state.unproposed = state.unproposed.filter((other) => other !== branch);
}

/** A run with `--pr` is over once its pull request is open, or there is to be none. */
function endRun(state: State): void {
  const { life } = runOf(state);
  if (life.status === 'proposing') finishRun(state, life.outcome);
}

function addFollowUp(state: State, pull: Pull, items: FollowUpItem[], isOverLimit: boolean): void {
  // Past the limit, a comment still gets its one reply.
  pull.handled.push(...items.filter(({ kind }) => !isOverLimit || kind === 'comment').map(({ id }) => id));
  pull.rounds += 1;
  pull.freeRounds += Number(isOverLimit);
  const id = `${sprintOf(pull)}-${pull.rounds}`;
  const outcome = isOverLimit ? 'over_limit' : null;
  pull.followUps.push({ key: `${sprintOf(pull)}/${state.seq}`, id, items, head: null, merging: null, outcome });
  if (isOverLimit) pull.leftOver = { items, reason: 'It has had all of its rounds. Raise forge.rounds for more.' };
}

function dropAttempt(state: State, key: string): void {
  if (state.attempts[key]) putDown(state, attemptOf(state, key), 'queued');
  delete state.attempts[key];
}

export const pullHandlers = {
  events: {
    pull_request_proposed(state, { keys, board, hasTicks, branch, base, commit }, receipts) {
      const features = keys
        .flatMap((key) => (hasTicks ? receipts.get(key) : state.attempts[key]) ?? [])
        .map(identityOf);
      state.pulls.push(newPull(state.seq, { features, board, hasTicks, branch, commit, baseCommit: base }));
      for (const key of hasTicks ? [] : keys) {
        // A proposed commit does not move the base, so `takeLanding` must not move the head that was checked.
        const { checkedHead } = runOf(state);
        takeLanding(state, key, receipts);
        runOf(state).checkedHead = checkedHead;
        delete state.attempts[key];
      }
    },

    pull_request_opened(state, { pull: id, number, url, branch, base, draft }, receipts) {
      const pull = pullById(state, id);
      // It may have been taken up after a kill, as if another clone had opened it.
      state.pulls = state.pulls.filter((other) => !other.isTakenUp || other.opened?.number !== number);
      pull.opened = { number, url, state: 'open', branch, base, draft };
      linkReceipts(pull, receipts);
      forgetBranch(state, pull.branch);
      if (pull.branch === state.run?.options.branch) endRun(state);
    },

    pull_request_found(state, { number, url, branch, base, draft, features, board, hasTicks, ...found }) {
      const known = openPulls(state).find((pull) => openedOf(pull).number === number);
      if (known) {
        if (known.isTakenUp) update(known, { features, board, hasTicks });
        return;
      }
      const { commit, baseCommit, rounds } = found;
      const pull = newPull(state.seq, { features, board, hasTicks, branch, commit, baseCommit });
      // One that was closed may have been opened again.
      state.pulls = state.pulls.filter(({ opened, isSettled }) => !isSettled || opened?.number !== number);
      state.pulls.push({
        ...pull,
        isTakenUp: true,
        rounds,
        opened: { number, url, state: 'open', branch, base, draft },
      });
    },

    rounds_found(state, { pull: id, tally }) {
      const pull = pullById(state, id);
      const { rounds, freeRounds, handled } = counting(pull, tally);
      update(pull, { rounds, freeRounds, handled });
    },

    board_left_edited() {},

    pull_request_needless(state) {
      forgetBranch(state, runOf(state).options.branch);
      endRun(state);
    },

    pull_request_declined(state, { pull: id, rival }, receipts) {
      const pull = pullById(state, id);
      state.pulls = state.pulls.filter((other) => other.id !== id);
      if (!rival) runOf(state).push = 'unasked';
      const reason = rival ? `Another clone opened #${rival} for it first` : 'Skipped before it was pushed';
      setAside(state, pull, reason, receipts);
      if (pull.branch === state.run?.options.branch) endRun(state);
    },

    pull_request_moved(state, { pull, base }) {
      openedOf(pullById(state, pull)).base = base;
    },

    pull_request_ended(state, { pull: id, state: ending }, receipts) {
      const pull = pullById(state, id);
      openedOf(pull).state = ending;
      linkReceipts(pull, receipts);
    },

    pull_request_settled(state, { pull: id }, receipts) {
      const pull = pullById(state, id);
      for (const { key } of pull.followUps) dropAttempt(state, key);
      update(pull, { isSettled: true, followUps: [], handled: [], leftOver: null });
      const { number, state: ending } = openedOf(pull);
      if (ending === 'closed') setAside(state, pull, `Its pull request #${number} was closed`, receipts);
    },

    following_started(state, { alone }) {
      if (alone) state.runner = { worksOn: 'pulls', attended: false, paused: false };
      else if (state.runner) state.runner.worksOn = 'both';
      closeCheckpoints(
        state,
        ({ cause }) => cause === 'forge' || (alone && (cause === 'fault' || cause === 'obstacle')),
      );
    },

    follow_up_added: (state, { pull, items, isOverLimit }) =>
      addFollowUp(state, pullById(state, pull), items, isOverLimit),

    follow_up_taken(state, { key, lane }) {
      const { pull, followUp } = followUpOf(state, key);
      state.attempts[key] ??= newAttempt(identityOfFollowUp(pull, followUp), state.at);
      const attempt = attemptOf(state, key);
      update(attempt, { run: runOf(state).id, lane, lastLane: lane, endedAt: null });
      if (attempt.stage === 'queued') moveTo(attempt, 'start');
    },

    follow_up_started(state, { key, head, merging, stale }) {
      const { pull, followUp } = followUpOf(state, key);
      update(followUp, { head, merging, items: followUp.items.filter(({ id }) => !stale.includes(id)) });
      if (followUp.items.length > 0) return;
      pull.freeRounds += 1;
      pull.followUps.shift();
      dropAttempt(state, key);
    },

    follow_up_failed(state, { key, reason }) {
      const { pull, followUp } = followUpOf(state, key);
      followUp.outcome = 'failed';
      pull.leftOver = { items: followUp.items, reason };
      block(state, attemptOf(state, key), reason);
    },

    follow_up_finished(state, { key, commit }, receipts) {
      const { pull, followUp } = followUpOf(state, key);
      const attempt = attemptOf(state, key);
      const { number, url } = openedOf(pull);
      const checks = followUp.items.filter(({ kind }) => kind === 'check');
      followUp.outcome = commit === null ? 'unchanged' : 'pushed';
      putDown(state, attempt, 'landed');
      if (commit === null) {
        if (checks.length > 0)
          pull.leftOver = { items: checks, reason: `Lucy changed nothing. ${attempt.lucy?.summary ?? ''}` };
        return;
      }
      update(pull, { commit, baseCommit: followUp.merging ?? pull.baseCommit, leftOver: null });
      if (attempt.work) attempt.work.commit = commit;
      attempt.remeasured = swapProofs(receipts, attempt.remeasured);
      // A conflict in the board alone was nobody's work.
      if (attempt.round > 0)
        receipts.put({
          ...receiptOf(attempt, state.at),
          pullRequest: { number, url, state: 'open', hasTicks: pull.hasTicks },
        });
    },

    follow_up_reported(state, { key }) {
      followUpOf(state, key).pull.followUps.shift();
      dropAttempt(state, key);
    },
  },

  answers: {
    push(state, { choice }) {
      runOf(state).push = choice === 'approve' ? 'approved' : 'skipped';
    },
    forge() {},
  },
} satisfies Handlers;
