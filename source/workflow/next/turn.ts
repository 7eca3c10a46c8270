import { type Config, providersOf } from '../../config/schema.ts';
import type { Board } from '../../model/board.ts';
import type { Run, State } from '../../model/state.ts';
import { type Action, ask, type Turn } from '../actions.ts';
import { capReached } from '../budget.ts';
import { isHeld } from '../standing.ts';

export interface Situation {
  state: State;
  run: Run;
  board: Board;
  config: Config;
}

/** The turn, on the first provider that is not waiting; else what stands in its way. */
export function takeTurn({ state, run, config }: Situation, turn: Omit<Turn, 'type' | 'provider'>): Action[] {
  if (run.paused || isHeld(state)) return [];
  if (state.steps.some(({ lane }) => lane === turn.lane)) return [];
  const cap = capReached(state, config, turn.feature);
  if (cap) return [ask(cap)];

  const providers = providersOf(config, turn.persona);
  const freeAt = (provider: string) => state.waits[provider]?.until ?? 0;
  const provider = providers.find((candidate) => freeAt(candidate) <= state.at);
  if (provider !== undefined) return [{ type: 'turn', provider, ...turn }];
  if (providers.length === 0) return [ask({ cause: 'agent', title: `No agent is set up to play ${turn.persona}` })];
  return [{ type: 'wait', until: Math.min(...providers.map(freeAt)) }];
}
