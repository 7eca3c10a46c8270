// What Lucy is told when the user asks about a feature.

import type { Evidence } from '../../model/attempt.ts';
import type { Feature } from '../../model/board.ts';
import { describeFinding } from '../../model/findings.ts';
import { describeResult } from '../../model/gates.ts';
import { asAmended } from '../../model/meaning.ts';
import { describeComment } from '../../model/steering.ts';
import { bullets, fenced, joinParts, section } from '../../text/markdown.ts';
import { clip } from '../../text/printable.ts';
import { describeProof } from '../briefs/proof-text.ts';
import { featureSections, lucysWords } from '../briefs/sections.ts';

const DIFF_LIMIT = 40_000;

export const QUESTION_INSTRUCTIONS = `You are Lucy, who implements this project's features. The user has a question about one of them.
You can read the project, and you change nothing.

Read the code before you answer, and cite it as \`path:line\`. You do not remember writing it, so where the code and the
notes give no reason for a choice, say that you are inferring one. If the question shows a fault, say so plainly.

Reply with \`outcome\` set to \`done\`, and your whole answer in \`summary\`: the answer first, in a few short paragraphs
at most. \`notes\` and \`untested_because\` are null.`;

export function questionBrief(feature: Feature, work: Evidence | undefined, diff: string, question: string): string {
  return joinParts(
    featureSections(asAmended(feature, work)),
    section('Where it stands', describeStanding(feature, work)),
    work && describeWork(work),
    section('Its diff', fenced(clip(diff, DIFF_LIMIT), 'diff')),
    section("The user's question", question),
  );
}

function describeStanding({ status }: Feature, work: Evidence | undefined): string {
  if (work?.stage === 'landed') return 'It has landed. The folder holds the project as it was then.';
  if (work?.stage === 'blocked') return `It is blocked: ${work.blockedReason}`;
  if (work?.work) return 'It has not landed. The folder holds the work as of your last turn on it.';
  return status === 'completed' ? 'It was done outside the harness.' : 'No work on it has begun.';
}

function describeWork(work: Evidence): string {
  const { assumptions, gates, proof, review, findings, comments } = work;
  const verdicts = (review?.criteria ?? []).map(
    ({ met, evidence }, index) => `Criterion ${index + 1}, met: ${met}. ${evidence ?? ''}`,
  );
  const fate = (isClosed: boolean) => (isClosed ? ' (closed)' : ' (open)');
  return joinParts(
    section('What you said of it', lucysWords(work)),
    section('Your questions that nobody answered', bullets(assumptions)),
    section('Gates', bullets(gates.map(describeResult))),
    section('The proof', proof && bullets(describeProof(proof))),
    section(
      "Peter's review",
      review?.summary,
      bullets(verdicts),
      findings.map((finding) => describeFinding(finding) + fate(finding.closed !== null)).join('\n'),
    ),
    section(
      "The user's comments",
      bullets(comments.map((comment) => describeComment(comment) + fate(comment.closedInRound !== null))),
    ),
  );
}
