import { workOf } from '../../model/attempt.ts';
import { withFlaky } from '../../model/attention.ts';
import type { Assignment } from '../../model/board.ts';
import type { MigrationClash } from '../../model/events.ts';
import { allPassed, describeRedGates } from '../../model/gates.ts';
import { receiptOf } from '../../model/receipt.ts';
import { attemptOf, type State } from '../../model/state.ts';
import { counted } from '../../model/usage.ts';
import { bullets, joinParts } from '../../text/markdown.ts';
import { askAtCheckpoint, job } from '../actions.ts';
import { markFixed } from '../disproofs.ts';
import type { JobContext } from '../job-context.ts';
import type { Exits, Handlers, ReceiptBook, Stage } from '../stage.ts';
import {
  block,
  blockIfSkipped,
  closeCheckpoints,
  grantRounds,
  moveTo,
  moveWork,
  noteGateChanges,
  putDown,
  sendBack,
  sendBackConflicts,
  swapProofs,
  update,
} from '../state-edits.ts';

/** Reviewed work is brought up to date, gated again if need be, and handed over. */
export function deliverStage<What extends Assignment>(
  deliver: (context: JobContext, feature: What, lane: number) => Promise<void>,
  { needsTarget } = { needsTarget: true },
): Stage<What> {
  return {
    decide: (_situation, { feature, lane }) => [
      job('deliver', { feature: feature.key, lane, needsTarget }, (context) => deliver(context, feature, lane)),
    ],
  };
}

/** With `checkpoints: feature`, the stage waits until the user has approved the work. */
export function onceApproved<What extends Assignment>(stage: Stage<What>): Stage<What> {
  return {
    decide(situation, subject) {
      const { key, id, title } = subject.feature;
      const { approval, landingCommit } = subject.attempt;
      if (situation.config.checkpoints === 'feature' && approval === null && landingCommit === null)
        return [askAtCheckpoint({ cause: 'feature', feature: key, title: `Land ${id} ${title}?` })];
      return stage.decide(situation, subject);
    },
  };
}

export function deliverHandlers(to: Exits<'failed' | 'reworded'>) {
  return {
    events: {
      review_voided(state, { key }) {
        const attempt = attemptOf(state, key);
        update(attempt, { review: null, approval: null, landingCommit: null });
        moveTo(attempt, to.reworded);
        closeCheckpoints(state, ({ feature }) => feature === key);
      },

      work_rebased(state, { key, base, commit, conflicts }) {
        const attempt = attemptOf(state, key);
        moveWork(attempt, { base, commit });
        attempt.landingCommit = null;
        if (conflicts.length > 0) sendBackConflicts(attempt, to.failed, conflicts);
      },

      migrations_clashed(state, { key, clashes, wasRebased }) {
        const attempt = attemptOf(state, key);
        // Another feature took the number, so the new one costs this feature no round.
        const isNews = !attempt.feedback?.clashes && clashes.some(({ unmerged }) => unmerged);
        if (wasRebased || isNews) attempt.rounds.free += 1;
        const text = joinParts(
          bullets(clashes.map(describeClash)),
          'The other migration came first, so leave it alone. Give yours the next free number, and make it follow the latest one that you have.',
        );
        sendBack(attempt, to.failed, { from: 'policy', text, clashes });
      },

      landing_gated(state, { key, gates }) {
        const attempt = attemptOf(state, key);
        attempt.gates = gates;
        attempt.flakyGates = withFlaky(attempt.flakyGates, gates);
        if (allPassed(gates)) return;
        attempt.green = false;
        const text = `Your work passed review, then failed on the tree that would land.\n\n${describeRedGates(gates)}`;
        sendBack(attempt, to.failed, { from: 'gates', text });
      },

      landing_started(state, { key, commit, tree, context }) {
        update(attemptOf(state, key), { landingCommit: commit, landedTree: tree, context });
      },

      feature_landed: (state, { key }, receipts) => takeLanding(state, key, receipts),
    },

    answers: {
      feature(state, { choice, text }, { feature }) {
        const attempt = attemptOf(state, feature);
        if (choice === 'approve') attempt.approval = 'approved';
        else if (choice === 'skip') block(state, attempt, 'Skipped before landing');
        else {
          attempt.notes.push(text);
          grantRounds(attempt);
          sendBack(attempt, to.failed, { from: 'user', text });
        }
      },
      clash: blockIfSkipped,
    },
  } satisfies Handlers;
}

export function describeClash({ path, older, unmerged }: MigrationClash): string {
  return `${path} has the same number as ${older}${unmerged ? ` on ${unmerged}, which is not merged yet` : ''}.`;
}

export function takeLanding(state: State, key: string, receipts: ReceiptBook): void {
  const attempt = attemptOf(state, key);
  const work = workOf(attempt);
  work.commit = attempt.landingCommit ?? work.commit;
  if (state.run?.checkedHead === work.base) state.run.checkedHead = work.commit;
  putDown(state, attempt, 'landed');
  delete state.steering.requested[key];
  noteGateChanges(attempt, state.run?.gateChanges ?? []);
  attempt.answered = markFixed(state, receipts, key);
  attempt.remeasured = swapProofs(receipts, attempt.remeasured);
  receipts.put(receiptOf(attempt, state.at));
  const tokens = counted(attempt.spend);
  if (tokens > 0) state.landed = { features: state.landed.features + 1, tokens: state.landed.tokens + tokens };
}
