import type { Action } from '../actions.ts';
import { askAtCheckpoint, job } from '../actions.ts';
import type { Situation } from '../stage.ts';
import { mayUse, stepIn } from '../stage.ts';
import { capReached } from './budget.ts';
import { chooseProvider } from './failures.ts';
import type { StageTurn } from './job.ts';
import { playInRun } from './job.ts';

/** The turn, if it should start or go on; else what stands in its way. A turn that is left out is stopped. */
export function takeTurn(situation: Situation, turn: StageTurn): Action[] {
  const { state, config } = situation;
  const { persona, feature, round, lane, variant = '' } = turn;
  if (!mayUse(situation, lane)) return [];
  const playing = job(`${persona} ${round} ${variant}`, { feature, lane, side: 'work' }, (context) =>
    playInRun(context, turn),
  );
  const cap = capReached(state, config, feature);
  const step = stepIn(state, lane);
  if (step) return cap || step.interrupted ? [] : [playing];
  if (cap) return [askAtCheckpoint(cap)];

  const choice = chooseProvider(state, config, turn);
  if (choice === null) return [askAtCheckpoint({ cause: 'agent', title: `No agent is set up to play ${persona}` })];
  return [choice.freeAt > state.at ? { type: 'wait', until: choice.freeAt } : playing];
}
