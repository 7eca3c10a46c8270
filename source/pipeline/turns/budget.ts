import { limitsOf } from '../../config/limits.ts';
import { type Config, configSchema } from '../../config/schema.ts';
import type { Attempt } from '../../model/attempt.ts';
import type { Board } from '../../model/board.ts';
import type { CheckpointDraft } from '../../model/checkpoints.ts';
import { unfinishedFeatures } from '../../model/features.ts';
import type { State } from '../../model/state.ts';
import { unfinishedRun } from '../../model/state.ts';
import { counted, estimated, type Spend } from '../../model/usage.ts';
import { formatCounted, formatTokens, formatUsd } from '../../text/quantities.ts';

export const WARNING_SHARE = 0.8;
const DEFAULT_CAPS = configSchema.shape.budget.parse({});

export function featureCap(attempt: Attempt, config: Config): number {
  return attempt.tokenCap ?? config.budget.feature_tokens;
}

/**
 * Estimated tokens do not count toward a cap that is below the default. The user is asked at the `uncounted` checkpoint
 * instead.
 */
function allowingFor(spend: Spend, cap: number, usual: number): number {
  return Math.min(cap + estimated(spend), Math.max(cap, usual));
}

/** The spend at which a run with this token cap stops. */
export function runTokenCap(spend: Spend, cap: number): number {
  return allowingFor(spend, cap, DEFAULT_CAPS.tokens);
}

function describeSpent(spend: Spend, cap: number): string {
  const spent = `${formatCounted(spend)} spent of ${formatTokens(cap)}`;
  if (estimated(spend) === 0) return spent;
  return `${spent}. Of that, ${formatTokens(estimated(spend))} is an estimate, for an agent that reported no tokens.`;
}

/** The checkpoint for a cap that forbids a turn on this feature, if one has been reached. */
export function capReached(state: State, config: Config, feature: string | null): CheckpointDraft | null {
  if (!state.run) return null;
  const { spend, options, allowsUnpriced, allowsUncounted } = state.run;
  const { tokens, usd, until } = limitsOf(options, config);
  if (counted(spend) >= runTokenCap(spend, tokens))
    return { cause: 'tokens', title: 'The run has reached its token cap', detail: describeSpent(spend, tokens) };
  if (usd !== null && spend.usd >= usd) {
    const detail = `${formatUsd(spend.usd)} spent of ${formatUsd(usd)}`;
    return { cause: 'usd', title: 'The run has reached its dollar cap', detail };
  }
  if (usd !== null && spend.unpricedTurns + spend.uncountedTurns > 0 && !allowsUnpriced) {
    const detail = 'An agent used a model with no known price, or reported no tokens. The token caps still hold.';
    return { cause: 'unpriced', title: 'The dollar cap cannot be kept', detail };
  }
  if (spend.uncountedTurns > 0 && hasOwnTokenCap(state) && !allowsUncounted) {
    const detail = 'An agent replied and reported no tokens, so there is only an estimate of what it spent.';
    return { cause: 'uncounted', title: 'The token cap cannot be kept', detail };
  }
  if (until !== null && state.at >= until) return { cause: 'until', title: 'The run has reached its --until time' };

  const attempt = feature === null ? undefined : state.attempts[feature];
  if (!attempt) return null;
  const cap = featureCap(attempt, config);
  if (counted(attempt.spend) < allowingFor(attempt.spend, cap, DEFAULT_CAPS.feature_tokens)) return null;
  const detail = describeSpent(attempt.spend, cap);
  return { cause: 'feature_tokens', feature, title: `${attempt.id} has reached its token cap`, detail };
}

/** The cap that forbids a question. A run that has finished has none, and `--until` limits only the run's own work. */
export function capOnQuestions(state: State, config: Config): CheckpointDraft | null {
  const cap = unfinishedRun(state) ? capReached(state, config, null) : null;
  return cap?.cause === 'until' ? null : cap;
}

/** Whether the user has set a token cap, by a flag or in the config. */
function hasOwnTokenCap({ run, terms }: State): boolean {
  const { tokens, feature_tokens } = Object(terms?.inForce.budget);
  return (run?.options.budgetTokens ?? tokens ?? feature_tokens) !== undefined;
}

/** The larger of the shares of the token cap and the dollar cap that are spent. */
export function shareSpent(state: State, config: Config): number {
  if (!state.run) return 0;
  const { tokens, usd } = limitsOf(state.run.options, config);
  const { spend } = state.run;
  return Math.max(counted(spend) / runTokenCap(spend, tokens), usd === null ? 0 : spend.usd / usd);
}

/** What to tell the user if the spend has just passed the warning share. */
export function budgetWarning(before: State, state: State, config: Config): string | null {
  const hasPassed = shareSpent(before, config) < WARNING_SHARE && shareSpent(state, config) >= WARNING_SHARE;
  return hasPassed ? `${WARNING_SHARE * 100}% of the budget is spent` : null;
}

/** Tokens to finish the board, at the mean of this project's landed features; null until one has landed. */
export function forecast(state: State, board: Board, config: Config): { tokens: number; fits: boolean } | null {
  if (state.landed.features === 0) return null;
  const mean = state.landed.tokens / state.landed.features;
  let tokens = 0;
  for (const { key, status } of unfinishedFeatures(board, state)) {
    const attempt = state.attempts[key];
    // A feature that is past the mean still has something left to do.
    if (status !== 'blocked' && attempt?.stage !== 'blocked')
      tokens += Math.max(mean - (attempt ? counted(attempt.spend) : 0), mean / 4);
  }
  const run = unfinishedRun(state);
  return { tokens, fits: tokens + (run ? counted(run.spend) : 0) <= limitsOf(run?.options, config).tokens };
}
