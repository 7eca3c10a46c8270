import type { Attempt, Evidence } from './attempt.ts';
import type { Identity } from './board.ts';
import { identityOf } from './identity.ts';
import type { Proof } from './proof.ts';
import { counted, estimated } from './usage.ts';

/** What landed. */
export interface Receipt extends Evidence {
  stage: 'landed';
  endedAt: number;
  /** The commit that we landed. It is set once a rebase or a squash has made `work` name another. */
  origin?: { base: string; commit: string };
  /** Its change was not found on the target, and its tick was believed. */
  isBelieved?: boolean;
}

export type Verdict = 'verified' | 'unverified' | 'overridden';

/** Enough of a receipt or an attempt to list it. */
export interface WorkSummary extends Identity, Pick<Evidence, 'stage' | 'run' | 'startedAt' | 'endedAt'> {
  verdict: Verdict;
  grade: Proof['grade'] | null;
  tokens: number;
  /** Some of those tokens are an estimate. */
  isEstimate: boolean;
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
  const { lane, lastLane, rounds, proofRetry, board, feedback, notes, green, ...rest } = attempt;
  const { spentMessages, earlierCommits, landingCommit, split, tokenCap, ...evidence } = rest;
  // The comments that the harness wrote about a rewording are left out, since the amendments say the same.
  const comments = evidence.comments.filter(({ isRewording }) => !isRewording);
  return { ...evidence, comments, stage: 'landed', endedAt, pullRequest: null, blockedReason: null };
}

export function summaryOf(work: Evidence): WorkSummary {
  const { stage, run, startedAt, endedAt, spend } = work;
  const outcome = { verdict: verdictOf(work), grade: work.proof?.grade ?? null, tokens: counted(spend) };
  return { ...identityOf(work), stage, run, startedAt, endedAt, ...outcome, isEstimate: estimated(spend) > 0 };
}

export function verdictOf(work: Evidence): Verdict {
  if (work.approval === 'overridden') return 'overridden';
  return whyUnverified(work).length === 0 ? 'verified' : 'unverified';
}

/** A sentence for each thing that a verified feature would have, and this one lacks. */
export function whyUnverified({ gates, review }: Evidence): string[] {
  const unchecked = (review?.criteria ?? []).flatMap(({ met, doubt, disproof }, position) => {
    if (disproof !== null) return [`Amy showed criterion ${position + 1} to be false: ${disproof}`];
    if (doubt !== null) return [`For criterion ${position + 1}, ${doubt}.`];
    return met ? [] : [`Nobody could check criterion ${position + 1}.`];
  });
  const isGated = gates.some(({ builtIn }) => !builtIn);
  return [...(review ? unchecked : ['Nobody reviewed it.']), ...(isGated ? [] : ['No gate ran on it.'])];
}

/** The commit that a landed feature added; null if it needed none. */
export function landedCommit({ stage, work }: Evidence): string | null {
  return stage === 'landed' && work && work.commit !== work.base ? work.commit : null;
}
