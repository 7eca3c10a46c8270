import type { Evidence } from './attempt.ts';
import {
  type Attention,
  attentionFromProof,
  describeLeftOutEdit,
  flakyAttention,
  gateChangeAttention,
  note,
  worstFirst,
} from './attention.ts';
import { unclearedAttention } from './concerns.ts';
import { openFindings, placeOfFinding } from './findings.ts';
import { BELIEVED } from './gone.ts';
import { checkAttention } from './kept-checks.ts';
import { meaningAttention } from './meaning.ts';
import { landedCommit, verdictOf, whyUnverified } from './receipt.ts';
import { blockedAttention } from './run-attention.ts';
import { describeWarning, gateChangesIn } from './warnings.ts';

/** What a person should look at in one feature. Work that is still under way has nothing yet. */
export function attentionOf(work: Evidence): Attention[] {
  const { id, stage, proof } = work;
  if (stage === 'blocked') return [blockedAttention(id, work.blockedReason, work)];
  if (stage !== 'landed') return [];
  const verdict = verdictOf(work);
  const measured = proof ? attentionFromProof(proof, id) : [];
  return worstFirst([
    ...(verdict === 'unverified' ? whyUnverified(work).map((text) => note(verdict, id, text)) : []),
    ...(verdict === 'overridden' ? [note(verdict, id, 'The user landed it with objections open.')] : []),
    ...gateChangesIn(work).map((change) => gateChangeAttention(change, id)),
    ...checkAttention(work.checks, id),
    ...unclearedAttention(work),
    ...meaningAttention(work),
    ...measured.filter(({ kind }) => kind !== 'old_test_broken'),
    ...work.leftOut.map((edit) => note('left_out', id, describeLeftOutEdit(edit))),
    ...flakyAttention(work.flakyGates, id),
    ...(landedCommit(work) === null ? [note('observation', id, 'It was completed with no change to any file.')] : []),
    ...('isBelieved' in work ? [note('observation', id, BELIEVED)] : []),
    ...openFindings(work).map((finding) => ({ ...note('finding', id, finding.title), ...placeOfFinding(finding) })),
    ...work.assumptions.map((question) => note('observation', id, `Lucy asked, and was left to assume: ${question}`)),
    ...work.warnings
      .filter(({ kind }) => kind !== 'gates_changed')
      .map((warning) => note('observation', id, describeWarning(warning))),
  ]);
}
