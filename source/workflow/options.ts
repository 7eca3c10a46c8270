import { z } from 'zod';
import type { Config } from '../config/schema.ts';

export const PHASES = ['plan', 'code', 'test'] as const;
export type Phase = (typeof PHASES)[number];

const text = z.string().nullable().default(null);
const number = z.number().nullable().default(null);

/** The flags that a run started with. A null limit leaves the choice to the config. */
export const runOptionsSchema = z.object({
  phases: z.array(z.enum(PHASES)).min(1),
  idea: text,
  references: z.array(z.string()).default([]),
  /** `quick`: Robin alone. `split`: Robin alone, on `idea` as a finished plan. */
  planMode: z.enum(['full', 'quick', 'split']).default('full'),
  brainstorm: z.boolean().default(true),
  survey: z.boolean().default(false),
  feature: text,
  vcs: z.enum(['auto', 'git', 'snapshot', 'off']).default('auto'),
  branch: text,
  board: text,
  configFile: text,
  unattended: z.boolean().default(false),
  onExhausted: z.enum(['stop', 'advance']).default('stop'),
  escalate: z.enum(['auto', 'always', 'never']).default('auto'),
  /** Epoch milliseconds. */
  until: number,
  budgetTokens: number,
  budgetUsd: number,
  parallel: number,
  planRounds: number,
  codeRounds: number,
  testRounds: number,
});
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
