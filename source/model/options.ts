import type { z } from 'zod';
import type { Config } from '../config/schema.ts';
import type { runOptionsSchema } from './schemas.ts';

export const PHASES = ['plan', 'code', 'test'] as const;
export type Phase = (typeof PHASES)[number];

export type RunOptions = z.infer<typeof runOptionsSchema>;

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
