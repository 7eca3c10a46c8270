import { limitsOf } from '../../config/limits.ts';
import { TRAITS } from '../../config/providers.ts';
import { resolveRoute } from '../../config/resolve-route.ts';
import { type Config, providersOf } from '../../config/schema.ts';
import type { Board } from '../../model/board.ts';
import { personasIn } from '../../model/cast.ts';
import { workInRun } from '../../model/features.ts';
import type { Receipts } from '../../model/receipt.ts';
import { personaName } from '../../model/replies.ts';
import type { State } from '../../model/state.ts';
import { unfinishedRun } from '../../model/state.ts';
import { costOf, counted, noSpend } from '../../model/usage.ts';
import { forecast, shareSpent } from '../../pipeline/turns/budget.ts';
import { describeUnreported } from '../../reports/spend.ts';
import { formatCounted, formatTokens, formatUsd } from '../../text/quantities.ts';
import { memoLast } from './memo-last.ts';
import { optionsOf, runningSteps } from './selectors.ts';
import type { AppState } from './state.ts';

const MINUTES_SHOWN = 10;
const MINUTES_AVERAGED = 5;

const isCappedLate = memoLast((config: Config) =>
  personasIn({}).some((persona) =>
    providersOf(config, persona).some((provider) => !TRAITS[resolveRoute(config, persona, provider).agent].liveUsage),
  ),
);

export function budgetOf(app: AppState) {
  const { state, config, isCostNotional } = app;
  const { run } = state;
  const { tokens, usd, until } = limitsOf(run?.life.status === 'finished' ? run.options : optionsOf(app), config);
  const spend = run?.spend ?? noSpend();
  const cost = costOf(spend);
  const cap = usd === null ? '' : ` / ${formatUsd(usd)}`;
  // Until a turn reports, nobody knows whether it has a price.
  const hasSpent = counted(spend) + spend.uncountedTurns > 0;
  return {
    share: shareSpent(state, config),
    tokens: `${formatCounted(spend)} / ${formatTokens(tokens)}`,
    cost: hasSpent ? `${formatUsd(cost)}${cap}${cost && isCostNotional ? ' API-equivalent' : ''}` : '',
    uncounted: describeUnreported(spend),
    cached: spend.cache_read > 0 ? `cache reads ${formatTokens(spend.cache_read)}` : '',
    until: unfinishedRun(app.state) ? until : null,
    isCappedLate: isCappedLate(config),
  };
}

export function outlookOf({ state, receipts, board, config }: AppState) {
  return outlook(state, receipts, board, config);
}

const outlook = memoLast((state: State, receipts: Receipts, board: Board | null, config: Config) => ({
  toFinish: board && forecast(state, board, config),
  costliest: workInRun({ state, receipts })
    .filter(({ tokens }) => tokens > 0)
    .sort((one, other) => other.tokens - one.tokens),
}));

/** The recent tokens a minute, and then the tokens of each of the last minutes. Empty while nothing runs. */
export function burnOf({ state: { run }, alive, now }: AppState): number[] {
  if (!run || !alive) return [];
  const latest = Math.floor(now / 60_000);
  const amounts = Array.from(
    { length: MINUTES_SHOWN },
    (_, index) => run.burn.find(({ minute }) => minute === latest - MINUTES_SHOWN + 1 + index)?.tokens ?? 0,
  );
  const since = Math.max(run.startedAt, (latest - MINUTES_AVERAGED + 1) * 60_000);
  const recent = amounts.slice(-MINUTES_AVERAGED).reduce((sum, tokens) => sum + tokens);
  return [Math.round(recent / Math.max(1, (now - since) / 60_000)), ...amounts];
}

export function contextFillOf(app: AppState): string[] {
  return runningSteps(app).flatMap(({ actor, context }) => {
    if (!context) return [];
    const { used, size } = context;
    return `${personaName(actor)} ${size ? `${Math.round((100 * used) / size)}%` : formatTokens(used)}`;
  });
}
