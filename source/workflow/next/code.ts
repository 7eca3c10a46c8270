import type { Feature } from '../../model/board.ts';
import { unfinishedFeatures } from '../../model/features.ts';
import { plural } from '../../text/quantities.ts';
import { type Action, ask, journal } from '../actions.ts';
import { nextForFeatures } from './features.ts';
import type { Situation } from './turn.ts';

export function nextInCode(situation: Situation): Action[] {
  const { state, run, board, config } = situation;
  const inScope = ({ key }: Feature) => run.options.feature === null || key === run.options.feature;
  const work = nextForFeatures(situation, inScope);
  if (work) return work;
  if (state.checkpoints.some(({ cause }) => cause === 'phase')) return [];

  if (run.codeOutcome === null) {
    const converged = !unfinishedFeatures(board, state).some(inScope);
    if (!converged && run.options.onExhausted === 'stop') return [{ type: 'stop', reason: 'exhausted_stop' }];
    return [{ type: 'end_code', outcome: converged ? 'converged' : 'exhausted_advance' }];
  }
  if (!run.options.phases.includes('test')) return [journal({ type: 'run_finished', reason: run.codeOutcome })];
  if (config.checkpoints === 'none') return [journal({ type: 'phase_started', phase: 'test' })];
  const landed = run.features.filter((key) => state.features[key]?.stage === 'landed').length;
  return [
    ask({
      cause: 'phase',
      title: 'Coding has ended. Test the sprint?',
      detail: `${plural(landed, 'feature')} landed in this run.`,
    }),
  ];
}
