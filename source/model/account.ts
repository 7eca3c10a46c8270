import type { Evidence } from './attempt.ts';
import type { LucyReply } from './replies.ts';

/** What Lucy said in one round. `isIdle` says that the round changed nothing. */
export interface RoundReport
  extends Pick<
    LucyReply,
    'outcome' | 'summary' | 'notes' | 'overview' | 'commit_type' | 'commit_subject' | 'criteria_changed'
  > {
  round: number;
  isIdle: boolean;
}

/** Lucy's words on a feature as a whole. */
export interface Account {
  summary: string | null;
  notes: string[];
  type: LucyReply['commit_type'];
  subject: string | null;
}

const distinct = (texts: (string | null)[]) => [...new Set(texts.flatMap((text) => text?.trim() || []))];

/**
 * Her latest overview replaces the summaries up to its round. The summaries of later rounds that did work are added to
 * it.
 */
export function accountOf({ reports }: Pick<Evidence, 'reports'>): Account {
  const done = reports.filter(({ outcome }) => outcome === 'done');
  const start = Math.max(
    done.findLastIndex(({ overview }) => overview !== null),
    0,
  );
  const parts = done
    .slice(start)
    .map(({ overview, summary, isIdle }, position) => overview ?? (isIdle && position > 0 ? null : summary));
  return {
    summary: distinct(parts).join('\n') || null,
    notes: distinct(reports.map(({ notes }) => notes)),
    // Later rounds mostly fix the first, which does not make the feature a fix.
    type: done.find(({ commit_type }) => commit_type !== null)?.commit_type ?? null,
    subject: done.findLast(({ commit_subject }) => commit_subject)?.commit_subject ?? null,
  };
}
