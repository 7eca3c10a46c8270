// What we write on a forge, for a reviewer who has not seen the run. Every word that is not ours goes through `plain`.

import { inert } from '../forge/text.ts';
import { accountOf } from '../model/account.ts';
import type { Criterion, Evidence } from '../model/attempt.ts';
import { type Attention, worstFirst } from '../model/attention.ts';
import { type Board, featureByKey } from '../model/board.ts';
import { nameAgents } from '../model/contributions.ts';
import type { GateResult } from '../model/gates.ts';
import { hasHeld, type KeptCheck } from '../model/kept-checks.ts';
import { plainResult } from '../model/plain-words.ts';
import type { CommentItem } from '../model/pull-events.ts';
import { commentsIn, describeItems, type FollowUp } from '../model/pulls.ts';
import { type Receipt, verdictOf } from '../model/receipt.ts';
import { untriedIn } from '../model/run-attention.ts';
import type { Run } from '../model/state.ts';
import { failuresToFix, type Iteration } from '../model/test-phase.ts';
import { attentionOf } from '../model/work-attention.ts';
import { describeProof } from '../pipeline/briefs/proof-text.ts';
import { issueNumberOf } from '../tasks/issues.ts';
import { bullets, joinParts, section } from '../text/markdown.ts';
import { clip, oneLine } from '../text/printable.ts';
import { plural } from '../text/quantities.ts';
import { attentionLines } from './attention-text.ts';
import { checkLine, checksOfWork, NOT_TRIED_HEADING, TRIED_HEADING } from './checks-text.ts';
import { cutForLength, fillTemplate } from './pull-request-template.ts';
import { describeSpend } from './spend.ts';

const LONGEST_TITLE = 200;
const LONGEST_LINE = 1200;
const LONGEST_REPLY = 6000;
const ROOM_FOR_MARKS = 200;
/** A new body takes this share of the forge's limit. The rest is for follow-ups, and for whatever a person adds. */
const BODY_SHARE = 0.8;

/** Each body says this, and so another clone knows it for ours. */
export const SIGNATURE = 'Models wrote and reviewed this change, driven by harness';

type PullBilling = { subscription: boolean };

interface Proposal {
  receipts: Receipt[];
  board: Board;
  /** The run, if all of it went into this one pull request, and what needs attention in it beyond these features. */
  run: Run | null;
  ofRun: Attention[];
  template: string | null;
  limit: number;
  billing: PullBilling;
}

const plain = (text: string) => inert(oneLine(clip(text, LONGEST_LINE)).replace(/^(?=`{3}|~{3})/, '\\'));

export function pullRequestText(proposal: Proposal): { title: string; body: string; draft: boolean } {
  const { receipts, board, run, ofRun, template, limit } = proposal;
  const each = (describe: (receipt: Receipt) => string) =>
    joinParts(
      ...receipts.map((receipt) => joinParts(receipts.length > 1 && `**${plain(receipt.title)}**`, describe(receipt))),
    );
  const entries = worstFirst([...receipts.flatMap(attentionOf), ...ofRun]);
  const attention = attentionLines(entries.filter(({ kind }) => kind !== 'not_tried'));
  const parts = {
    closes: receipts
      .flatMap((receipt) => issueNumberOf(receipt) ?? [])
      .map((number) => `Closes #${number}`)
      .join('\n'),
    tried: describeTried(entries, checksOfWork(receipts, run)),
    asked: each((receipt) => describeRequest(receipt, board, receipts.length === 1)),
    attention:
      bullets(attention.map(plain)) ||
      (entries.length > 0 ? '' : 'The checks and the review found nothing that needs a closer look.'),
    criteria: each(({ review }) => (review?.criteria ?? []).map(describeCriterion).join('\n') || 'Nobody reviewed it.'),
    gates: describeGates(proposal),
    proof: each(({ proof }) => (proof ? bullets(describeProof(proof).map(plain)) : 'It was not measured.')),
    cost: describeCost(proposal),
  };
  const isWhole = !run || (run.life.status === 'proposing' ? run.life.outcome : run.life.stopReason) === 'converged';
  return {
    title: inert(oneLine(titleOf(receipts, board)).slice(0, LONGEST_TITLE)),
    body: fillTemplate(template, parts, Math.floor(limit * BODY_SHARE)),
    draft: !isWhole || receipts.some((receipt) => verdictOf(receipt) !== 'verified'),
  };
}

function describeTried(entries: Attention[], checks: KeptCheck[]): string {
  const held = checks.filter(hasHeld).map(checkLine).map(plain);
  return joinParts(
    section(NOT_TRIED_HEADING, bullets(attentionLines(entries.filter(({ kind }) => kind === 'not_tried')).map(plain))),
    held.length > 0 &&
      section(TRIED_HEADING, 'A model proposed these checks, and harness ran them in a clean copy.', bullets(held)),
  );
}

/** For a pull request that was tested after it was opened. The report leads the body, in place of any earlier one. */
export function withTestReport(body: string, iteration: Iteration, receipts: Receipt[], limit: number): string {
  const rest = body.replace(/<!-- harness:tested -->.*?<!-- harness:end -->\s*/s, '');
  const entries = [...untriedIn(iteration), ...receipts.flatMap(attentionOf)];
  const failures = failuresToFix(iteration).map(({ title }) => plain(title));
  const report = joinParts(
    section('What the test phase found wrong', bullets(failures)),
    describeTried(entries, iteration.checks),
    iteration.summary && `A model tried the product: ${plain(iteration.summary)}`,
  );
  const room = limit - rest.length - ROOM_FOR_MARKS;
  if (report === '' || room <= 0) return rest;
  return joinParts('<!-- harness:tested -->', cutForLength(report, room), '<!-- harness:end -->', rest);
}

function titleOf([first, ...others]: Receipt[], { sprints, format }: Board): string {
  const title = first?.title ?? 'Work by harness';
  if (others.length === 0) return title;
  const isOneSprint =
    format === 'native' &&
    first &&
    issueNumberOf(first) === null &&
    others.every(({ sprint }) => sprint === first.sprint);
  return (isOneSprint && sprints.find(({ id }) => id === first.sprint)?.name) || `${title}, and ${others.length} more`;
}

function describeRequest(receipt: Receipt, board: Board, isAlone: boolean): string {
  const { key, title } = receipt;
  const { summary } = accountOf(receipt);
  const [asked = ''] = (featureByKey(board, key)?.description ?? '')
    .split(/\n\s*\n/)
    .filter((part) => !/^\s*(#|[-*] \[|```)/.test(part));
  return joinParts(
    asked.trim() && asked !== title ? `> ${plain(asked)}` : isAlone && `> ${plain(title)}`,
    `Result: ${plainResult(receipt).words}.`,
    summary && `What was done, in the words of the model that did it: ${plain(summary)}`,
  );
}

function describeCriterion({ text, met, evidence, doubt, disproof }: Criterion): string {
  const isMet = met === true && disproof === null;
  const verdict = met === null ? `Not checked${doubt ? `, since ${doubt}` : ''}.` : 'Not met.';
  const detail = [!isMet && verdict, disproof ?? evidence].filter(Boolean).join(' ');
  return `- ${isMet ? '✓' : '✗'} ${plain(text)}${detail && `\n  - ${plain(detail)}`}`;
}

function describeGate({ name, run, passed, flaky, seconds }: GateResult): string {
  const command = run.includes('`') ? run : `\`${run}\``;
  return plain(
    `${name} (${command}) ${passed ? 'passed' : 'failed'} in ${seconds.toFixed(1)}s${flaky ? ', on a second try' : ''}`,
  );
}

/** The gates that ran on the last tree, which is the one that is pushed. */
function describeGates({ receipts, run }: Proposal): string {
  const tested = run?.test.iterations.at(-1);
  const gates = tested?.gates ?? receipts.at(-1)?.gates ?? [];
  return joinParts(
    gates.length > 0
      ? `harness ran these itself, in a clean copy:\n\n${bullets(gates.map(describeGate))}`
      : 'No gate ran on this code.',
    tested?.summary && `A model then tried the product: ${plain(tested.summary)}`,
  );
}

function describeCost({ receipts, run, billing }: Proposal): string {
  const lines = receipts.map(
    (receipt) =>
      `${receipts.length > 1 ? `${receipt.title}: ` : ''}${plural(receipt.round, 'round')} · ${describeSpend(receipt.spend, billing)}`,
  );
  const agents = nameAgents(receipts.flatMap(({ contributions }) => contributions));
  return joinParts(
    bullets([...lines, ...(run ? [`The whole run: ${describeSpend(run.spend, billing)}`] : [])].map(plain)),
    `${SIGNATURE} (${plain(agents.join(', '))}).`,
  );
}

export function replyText(item: CommentItem, followUp: FollowUp, work: Evidence | undefined): string {
  const position = commentsIn(followUp).findIndex(({ id }) => id === item.id) + 1;
  const lucy = work?.lucy;
  const words = lucy?.replies?.findLast(({ comment }) => comment === position)?.text || lucy?.summary || '';
  const answer = inert(clip(words, LONGEST_REPLY));
  if (!work || followUp.outcome === 'over_limit')
    return 'harness has used all of its rounds on this pull request, so it leaves this comment to a person.';
  if (followUp.outcome === 'failed')
    return `harness could not deal with this, and pushed nothing. ${plain(work.blockedReason?.split('\n')[0] ?? '')}`;
  if (followUp.outcome === 'unchanged')
    return joinParts(answer, '_A model wrote this reply, through harness. No code was changed._');
  return joinParts(
    answer,
    `_A model wrote this reply, through harness. This round's changes are in ${work.work?.commit}${verdictOf(work) === 'verified' ? '' : ', and are not fully checked'}._`,
  );
}

/** The body with an account of one more commit, unless it has that already or has no room. People may have edited it. */
export function withFollowUp(
  body: string,
  { items }: FollowUp,
  work: Evidence,
  limit: number,
  billing: PullBilling,
): string {
  const heading = `### Then ${work.work?.commit}`;
  const isJudged = work.round > 0;
  const facts = [
    ...attentionLines(isJudged ? attentionOf(work) : []),
    ...work.gates.map(({ name, passed }) => `The gate ${name} ${passed ? 'passed' : 'failed'}.`),
    ...(work.proof && work.proof.grade !== 'unproven' ? describeProof(work.proof).slice(0, 1) : []),
    ...(isJudged ? [`Cost: ${describeSpend(work.spend, billing)}`] : []),
  ];
  const longer = joinParts(
    body.trimEnd(),
    heading,
    plain(`For ${describeItems(items)}. ${accountOf(work).summary ?? ''}`),
    bullets(facts.map(plain)),
  );
  return body.includes(heading) || longer.length > limit ? body : longer;
}
