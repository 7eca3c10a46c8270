import { resolveRoute, routeProblems, withProgramFound } from '../config/resolve-route.ts';
import type { Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import type { State } from '../model/state.ts';
import { chooseProvider } from '../pipeline/turns/failures.ts';

/** The route that a run would give Lucy now, for a turn of hers outside the run. It throws if no agent can play her. */
export function routeForLucy(state: State, config: Config): Route {
  const [problem] = routeProblems(config, ['lucy'], process.env);
  const choice = chooseProvider({ ...state, at: Date.now() }, config, { persona: 'lucy' });
  if (problem || !choice) throw new UsageError(problem ?? 'No agent is set up to play Lucy.');
  return withProgramFound(resolveRoute(config, 'lucy', choice.provider), process.env);
}
