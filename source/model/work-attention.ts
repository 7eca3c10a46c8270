import type { Evidence } from './attempt.ts';
import {
  type Attention,
  attentionFromProof,
  describeLeftOutEdit,
  flakyAttention,
  note,
  worstFirst,
} from './attention.ts';
import { concernsOf, judgementOf } from './concerns.ts';
import { openFindings, placeOfFinding } from './findings.ts';
import { landedCommit, verdictOf, whyUnverified } from './receipt.ts';
import { blockedAttention } from './run-attention.ts';

/** What a person should look at in one feature. Work that is still under way has nothing yet. */
export function attentionOf(work: Evidence): Attention[] {
  const { id, stage, proof, gateChanges } = work;
  if (stage === 'blocked') return [blockedAttention(id, work.blockedReason, work)];
  if (stage !== 'landed') return [];
  const verdict = verdictOf(work);
  const measured = proof && proof.grade !== 'exempt' ? attentionFromProof(proof, id) : [];
  return worstFirst([
    ...(verdict === 'unverified' ? whyUnverified(work).map((text) => note(verdict, id, text)) : []),
    ...(verdict === 'overridden' ? [note(verdict, id, 'The user landed it with objections open.')] : []),
    ...gateChanges.map((text) => note('gates_changed', id, text)),
    ...concernsOf(work).filter((concern) => !judgementOf(work, concern)?.justified),
    ...measured.filter(({ kind }) => kind !== 'old_test_broken'),
    ...work.leftOut.map((edit) => note('left_out', id, describeLeftOutEdit(edit))),
    ...flakyAttention(work.flakyGates, id),
    ...(landedCommit(work) === null ? [note('observation', id, 'It was completed with no change to any file.')] : []),
    ...openFindings(work).map((finding) => ({ ...note('finding', id, finding.title), ...placeOfFinding(finding) })),
    ...work.assumptions.map((question) => note('observation', id, `Lucy asked, and was left to assume: ${question}`)),
    ...work.warnings.filter((text) => !gateChanges.includes(text)).map((text) => note('observation', id, text)),
  ]);
}
