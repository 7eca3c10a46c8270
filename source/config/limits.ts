import type { RunOptions } from '../model/options.ts';
import type { Config } from './schema.ts';

/** The limits in force: a run's flags, else the config. */
export function limitsOf(options: Partial<RunOptions> | undefined, config: Config) {
  return {
    tokens: options?.budgetTokens ?? config.budget.tokens,
    usd: options?.budgetUsd ?? config.budget.usd ?? null,
    until: options?.until ?? null,
    lanes: options?.vcs === 'off' ? 1 : (options?.parallel ?? config.parallel),
    planRounds: options?.planRounds ?? config.rounds.plan,
    codeRounds: options?.codeRounds ?? config.rounds.code,
    testRounds: options?.testRounds ?? config.rounds.test,
  };
}
