import { TRAITS } from '../config/providers.ts';
import { isOwnModel, type Route } from '../config/route.ts';
import { NO_USAGE, type Usage } from '../model/usage.ts';
import type { AgentEvent } from './agent.ts';

export interface Spending {
  /** Since the last report. */
  usage: Usage;
  /** The whole turn's so far; null if unknown. */
  usd: number | null;
  context: { used: number; size: number | null } | null;
}

/** Prices one turn. Unless the user has set a price, the agent's own figure wins, and the price table covers the tokens since it last gave one. */
export async function trackCost(route: Route, spend: (spending: Spending) => void) {
  const table = route.agent === 'command' && route.model === null && !route.price ? null : await import('./prices.ts');
  const takesFigure = isOwnModel(route) && !route.price;
  const expectsFigure = TRAITS[route.agent].reportsCost && takesFigure;
  let usd = 0;
  let isKnown = true;
  let context: Spending['context'] = null;

  return {
    onEvent(event: AgentEvent): void {
      if (event.type === 'context') context = { used: event.used, size: event.size };
      if (event.type === 'usage') {
        const model = event.model ?? route.model;
        const price =
          (route.price ? table?.costAt(route.price, event.usage) : table?.priceOf(model, event.usage)) ?? null;
        isKnown &&= price !== null;
        usd += price ?? table?.estimateOf(model, event.usage) ?? 0;
        // An unknown cost stops a run that has a dollar cap, so it is not declared while the agent's figure is due.
        spend({ usage: event.usage, usd: isKnown || expectsFigure ? usd : null, context });
      }
      // An agent prices a model that it does not know at 0.
      if (event.type === 'cost' && event.usd > 0 && takesFigure) {
        [usd, isKnown] = [event.usd, true];
        spend({ usage: NO_USAGE, usd, context });
      }
    },
    finish(): void {
      if (expectsFigure && !isKnown) spend({ usage: NO_USAGE, usd: null, context });
    },
  };
}
