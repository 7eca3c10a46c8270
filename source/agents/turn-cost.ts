import { TRAITS } from '../config/providers.ts';
import { isOwnModel, type Route } from '../config/route.ts';
import { addUsage, counted, NO_USAGE, type Usage } from '../model/usage.ts';
import type { AgentEvent, TurnOutcome } from './agent.ts';
import type { TokenEstimate } from './token-estimate.ts';

export interface Spending {
  /** These tokens were used since the last report. */
  usage: Usage;
  /** The cost of the whole turn so far, or null if it is unknown. */
  usd: number | null;
  context: { used: number; size: number | null } | null;
}

/** Prices one turn. Unless the user has set a price, the agent's own figure wins, and the price table covers the tokens since it last gave one. */
export async function trackCost(route: Route, estimate: TokenEstimate, spend: (spending: Spending) => void) {
  const table = route.agent === 'command' && route.model === null && !route.price ? null : await import('./prices.ts');
  const takesFigure = isOwnModel(route) && !route.price;
  const expectsFigure = TRAITS[route.agent].reportsCost && takesFigure;
  let usd = 0;
  let isKnown = true;
  let context: Spending['context'] = null;
  // An unknown cost stops a run that has a dollar cap, so it is not declared while the agent's figure is due.
  const usdSoFar = () => (isKnown || expectsFigure ? usd : null);
  // An estimate has no price, so it leaves the turn's dollars as they were.
  const spendEstimate = (usage: Usage | null) => usage && spend({ usage, usd: usdSoFar(), context });

  return {
    onEvent(event: AgentEvent): void {
      spendEstimate(estimate.onEvent(event));
      if (event.type === 'context') context = { used: event.used, size: event.size };
      if (event.type === 'usage') {
        const model = event.model ?? route.model;
        const price =
          (route.price ? table?.costAt(route.price, event.usage) : table?.priceOf(model, event.usage)) ?? null;
        isKnown &&= price !== null;
        usd += price ?? table?.estimateOf(model, event.usage) ?? 0;
        const usage = counted(event.usage) > 0 ? addUsage(event.usage, estimate.withdraw()) : event.usage;
        spend({ usage, usd: usdSoFar(), context });
      }
      // An agent prices a model that it does not know at 0.
      if (event.type === 'cost' && event.usd > 0 && takesFigure) {
        [usd, isKnown] = [event.usd, true];
        spend({ usage: NO_USAGE, usd, context });
      }
    },
    finish(outcome: TurnOutcome): void {
      spendEstimate(estimate.finish(outcome));
      if (expectsFigure && !isKnown) spend({ usage: NO_USAGE, usd: null, context });
    },
  };
}
