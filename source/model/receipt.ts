import type { Attempt, Evidence } from './attempt.ts';
import { identityOf } from './board.ts';
import { counted } from './usage.ts';

/** What landed. */
export interface Receipt extends Evidence {
  stage: 'landed';
  endedAt: number;
}

export type Verdict = 'verified' | 'unverified' | 'overridden';

/** Enough of a receipt or an attempt to list it. */
export interface WorkSummary
  extends Pick<Evidence, 'key' | 'id' | 'title' | 'sprint' | 'stage' | 'run' | 'startedAt' | 'endedAt'> {
  verdict: Verdict;
  tokens: number;
}

/** The latest receipt of each feature that has landed. */
export interface Receipts {
  get(key: string): Receipt | undefined;
  /** In the order that they landed. */
  list(): WorkSummary[];
}

/** A new or corrected receipt, or with null the end of one. */
export interface ReceiptChange {
  key: string;
  receipt: Receipt | null;
}

export function receiptOf(attempt: Attempt, endedAt: number): Receipt {
  const { run, work, round, assumptions, lucy, gates, files, weakened, warnings, review, findings } = attempt;
  const { approval, spend, agents, landedTree, context, startedAt } = attempt;
  return {
    ...identityOf(attempt),
    ...{ run, work, round, assumptions, lucy, gates, files, weakened, warnings, review, findings },
    ...{ approval, spend, agents, landedTree, context, startedAt, endedAt },
    stage: 'landed',
    blockedReason: null,
  };
}

export function summaryOf(work: Evidence): WorkSummary {
  const { key, id, title, sprint, stage, run, startedAt, endedAt, spend } = work;
  return { key, id, title, sprint, stage, run, startedAt, endedAt, verdict: verdictOf(work), tokens: counted(spend) };
}

export function verdictOf({ approval, gates, review }: Evidence): Verdict {
  if (approval === 'overridden') return 'overridden';
  const gated = gates.some(({ name }) => name !== 'setup');
  return gated && review?.criteria.every(({ met }) => met) ? 'verified' : 'unverified';
}

/** The commit that a landed feature added; null if it needed none. */
export function landedCommit({ stage, work }: Evidence): string | null {
  return stage === 'landed' && work && work.commit !== work.base ? work.commit : null;
}
