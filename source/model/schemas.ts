// These are kept apart from the code that uses their types, so that `harness status` does not load zod.
import { z } from 'zod';
import { CAUSES, type Cause } from './checkpoints.ts';
import { PHASES } from './options.ts';

export const choiceSchema = z.enum(['approve', 'skip', 'revise']);

export const checkpointDraftSchema = z.object({
  cause: z.enum(Object.keys(CAUSES) as Cause[]),
  /** The key of the one feature that it holds; null holds the whole run. */
  feature: z.string().nullable().default(null),
  title: z.string(),
  detail: z.string().default(''),
  /** Suggested answers to a question. */
  options: z.array(z.string()).default([]),
  /** Choices that its cause would offer, and this one does not. */
  without: z.array(choiceSchema).default([]),
});

/** `input` is fresh input, without the cache; `output` includes reasoning. */
export const usageSchema = z.object({
  input: z.number(),
  cache_write: z.number(),
  cache_read: z.number(),
  output: z.number(),
  /** How many of the counted tokens are our estimate, for an agent that reported none. */
  estimated: z.number().optional(),
});

export const identitySchema = z.object({
  key: z.string(),
  id: z.string(),
  title: z.string(),
  sprint: z.string(),
  fingerprint: z.string(),
});

export const codeLineSchema = z.object({ path: z.string().min(1), line: z.number().int().positive() });

const text = z.string().nullable().default(null);
const number = z.number().nullable().default(null);

/** The flags that a run started with. A null limit leaves the choice to the config. */
export const runOptionsSchema = z.object({
  phases: z.array(z.enum(PHASES)).min(1),
  idea: text,
  /** The text of `code "TEXT"`. `feature` is then the feature that was made of it. */
  change: text,
  references: z.array(z.string()).default([]),
  /** `quick`: Robin alone. `split`: Robin alone, on `idea` as a finished plan. */
  planMode: z.enum(['full', 'quick', 'split']).default('full'),
  brainstorm: z.boolean().default(true),
  survey: z.boolean().default(false),
  feature: text,
  /** What `--sprint` named. */
  sprint: text,
  /** The board's current sprint when the run began. */
  tag: text,
  vcs: z.enum(['auto', 'git', 'snapshot', 'off']).default('auto'),
  branch: text,
  /** `one`: `--pr`, which lands on `branch`. `each`: `--pr-each`, which lands nowhere. */
  pullRequests: z.enum(['one', 'each']).nullable().default(null),
  issues: z.array(z.number()).default([]),
  /** When the user named them, which vouched for their text as it then was. */
  issuesNamedAt: text,
  label: text,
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

/** What the harness saw when it ran one of Amy's checks. `kept-checks.ts` words each outcome. */
export const checkResultSchema = z.object({
  outcome: z.enum([
    'held',
    'missing',
    'unfinished',
    'no_expect',
    'malformed',
    'no_start',
    'no_app',
    'no_browser',
    'browser_failed',
    'no_setup',
    'unclean',
  ]),
  exitCode: z.number().nullable(),
  /** A page's HTTP status. */
  status: z.number().nullable(),
  /** For a page, its visible text. */
  output: z.string(),
  consoleErrors: z.array(z.string()),
  /** From the project's root. They are pruned with the transcripts. */
  pictures: z.array(z.string()),
  picturesLeftOut: z.number(),
  seconds: z.number(),
});

export const startFailureSchema = z.object({ run: z.string(), hasExited: z.boolean(), output: z.string() });
