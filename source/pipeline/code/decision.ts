import type { Feature } from '../../model/board.ts';
import { isAsking } from '../../model/checkpoints.ts';
import { landedInRun, unfinishedFeatures } from '../../model/features.ts';
import { allowsFeature } from '../../model/options.ts';
import { runOf } from '../../model/state.ts';
import { plural } from '../../text/quantities.ts';
import type { Action } from '../actions.ts';
import { askAtCheckpoint, job, RUN_LANE, record } from '../actions.ts';
import { checkTarget } from '../commits/check-target.ts';
import { hasUntriedGates, tryGates } from '../gates/optional-gates.ts';
import { afterProposals } from '../pulls/decision.ts';
import type { RunPhase, Situation, WorkOnFeatures } from '../stage.ts';
import { mayUse } from '../stage.ts';
import { finishRun } from '../state-edits.ts';
import { isRequestedInRun } from '../steer/decision.ts';
import { afterTrial } from '../trial/decision.ts';

/** After the trial, the board's features go through the stages. */
export function codePhase(workOnFeatures: WorkOnFeatures) {
  return {
    decide(situation) {
      const { state, run, config } = situation;
      const inScope = ({ key }: Feature) => allowsFeature(run.options, key) || isRequestedInRun(state, key);
      const work = workOnFeatures(situation, inScope);
      if (!work) return endOfCoding(situation, inScope);
      const allowed = afterTrial(situation, work);
      if (run.trial.status !== 'done' || !hasUntriedGates(run, config) || !mayUse(situation, RUN_LANE)) return allowed;
      // Work under way goes on, and the next feature waits to know its gates.
      return [job('try gates', { lane: RUN_LANE }, tryGates), ...allowed.filter(({ type }) => type === 'job')];
    },

    events: {
      optional_gates_tried(state, { tried, leftOut }) {
        const run = runOf(state);
        run.triedGates = [...new Set([...run.triedGates, ...tried])];
        run.leftOut.push(...leftOut);
      },

      code_ended(state, { outcome }) {
        runOf(state).codeOutcome = outcome;
      },
    },

    answers: {
      phase(state, { choice }) {
        const run = runOf(state);
        if (choice === 'approve') run.phase = 'test';
        else finishRun(state, run.codeOutcome ?? 'converged');
      },
    },
  } satisfies RunPhase;
}

function endOfCoding(situation: Situation, inScope: (feature: Feature) => boolean): Action[] {
  const { state, run, board, config } = situation;
  if (isAsking(state, 'phase')) return [];
  if (run.codeOutcome === null) {
    const { left, awaitsMerges, mustWait } = afterProposals(
      situation,
      unfinishedFeatures(board, state).filter(inScope),
    );
    const converged = left.length === 0;
    if (mustWait) return [{ type: 'stop', reason: 'awaiting_merge' }];
    if (!converged && !awaitsMerges && run.options.onExhausted === 'stop')
      return [{ type: 'stop', reason: 'exhausted_stop' }];
    return [
      job('end coding', { needsTarget: true }, async (context) => {
        if ((await checkTarget(context)) === null) return;
        await context.tasks.commit();
        context.journal.record({ type: 'code_ended', outcome: converged ? 'converged' : 'exhausted_advance' });
      }),
    ];
  }
  if (!run.options.phases.includes('test')) return [record({ type: 'run_finished', reason: run.codeOutcome })];
  if (config.checkpoints === 'none') return [record({ type: 'phase_started', phase: 'test' })];
  const detail = `${plural(landedInRun(situation).length, 'feature')} landed in this run.`;
  return [askAtCheckpoint({ cause: 'phase', title: 'Coding has ended. Test the sprint?', detail })];
}
