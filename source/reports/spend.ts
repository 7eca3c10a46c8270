import { costOf, counted, estimated, noSpend, type Spend } from '../model/usage.ts';
import { formatCounted, formatTokens, formatUsd, plural } from '../text/quantities.ts';

export function usageJson(spend = noSpend()) {
  const { input, cache_write, cache_read, output } = spend;
  return {
    input,
    cache_write,
    cache_read,
    output,
    counted: counted(spend),
    estimated: estimated(spend),
    usd: costOf(spend),
  };
}

export function describeSpend(
  spend: Spend,
  { cap, subscription }: { cap?: number; subscription?: boolean } = {},
): string {
  const parts = [
    `${formatCounted(spend)}${cap ? ` of ${formatTokens(cap)}` : ''} tokens`,
    describeUnreported(spend),
    spend.cache_read > 0 && `cache reads ${formatTokens(spend.cache_read)}`,
    describeCost(spend, subscription),
  ];
  return parts.filter(Boolean).join(' · ');
}

export function describeCost(spend: Spend, isOnSubscription = false): string {
  const usd = costOf(spend);
  return `${formatUsd(usd)}${isOnSubscription && usd !== null ? ' API-equivalent' : ''}`;
}

/** Empty if every turn reported its tokens. A journal from before estimates only knows how many turns did not. */
export function describeUnreported(spend: Spend): string {
  if (estimated(spend) > 0) return `${formatTokens(estimated(spend))} estimated`;
  return spend.uncountedTurns > 0 ? `unknown for ${plural(spend.uncountedTurns, 'turn')}` : '';
}
