import type { Attempt, Criterion, Judgement, TrackedFinding } from '../../model/attempt.ts';
import { workOf } from '../../model/attempt.ts';
import type { ResultOf } from '../../model/events.ts';
import { describeObjections, hasObjections, openFindings } from '../../model/findings.ts';
import { isReworded, judgedWording } from '../../model/identity.ts';
import type { Reply } from '../../model/replies.ts';
import { attemptOf } from '../../model/state.ts';
import { openComments } from '../../model/steering.ts';
import { addWarnings } from '../../model/warnings.ts';
import { describeProof } from '../briefs/proof-text.ts';
import type { Exits, Stage } from '../stage.ts';
import { moveTo, sendBack, update } from '../state-edits.ts';
import { takeTurn } from '../turns/decision.ts';
import { acceptedRewordings, claimAbout, readingsIn, wordingOf } from './amendments.ts';
import { peterBrief } from './brief.ts';

/** Peter reads the work, and judges each criterion. */
export function reviewStage(to: Exits<'passed' | 'failed'>) {
  return {
    decide: (situation, { feature, attempt, lane }) =>
      takeTurn(situation, {
        persona: 'peter',
        feature: feature.key,
        round: Math.max(attempt.round, 1),
        lane,
        // A review of criteria that have since been edited would be paid for and thrown away.
        variant: judgedWording(feature),
        brief: (context) => peterBrief(context, feature),
      }),

    replies: {
      peter(state, result, { feature }) {
        const attempt = attemptOf(state, feature);
        const { reply, fingerprint } = result;
        const { base, commit } = workOf(attempt);
        const [criteria, judgements] = [verdictsIn(result), judgementsIn(result)];
        // If the user has just reworded the feature, Peter judged the old words, so his fingerprint must not replace
        // the new one.
        if (!state.steering.comments.some(({ key, isRewording }) => key === feature && isRewording)) {
          // An agent can edit the board too, so whoever reads the receipt should know.
          if (isReworded(attempt, result)) addWarnings(attempt, [{ kind: 'reworded' }]);
          attempt.fingerprint = fingerprint;
        }
        attempt.review = { summary: reply.summary, criteria, judgements, commit, base, fingerprint };
        attempt.readings = readingsIn(result);
        for (const rewording of acceptedRewordings(result))
          attempt.amendments.push({ ...rewording, by: 'message', messages: result.usersWords, isOnBoard: false });
        trackFindings(attempt, reply.findings);
        if (hasObjections(attempt))
          return sendBack(attempt, to.failed, { from: 'review', text: describeObjections(attempt) });
        acceptUntested(attempt, result);
        if (attempt.proof?.grade === 'unproven' && attempt.proofRetry.isRequired) {
          attempt.green = false;
          const text = [...describeProof(attempt.proof), 'Peter did not accept your reason for having no test.'];
          return sendBack(attempt, to.failed, { from: 'proof', text: text.join('\n') });
        }
        for (const comment of openComments(attempt)) comment.closedInRound = attempt.round;
        moveTo(attempt, to.passed);
      },
    },
  } satisfies Stage;
}

const STANDS = 'The user has said nothing that would change it, so it stands as it is written';

/** A criterion that he left out, or judged both ways, is not met. One that the user withdrew is no longer listed. */
function verdictsIn(result: ResultOf<'peter'>): Criterion[] {
  const { reply, criteria, doubts, usersWords } = result;
  return criteria.flatMap((_, position): Criterion | [] => {
    const text = wordingOf(result, position + 1);
    if (text === null) return [];
    const refused = usersWords.length === 0 ? claimAbout(result, position + 1) : null;
    if (refused?.to === null) return { text, met: false, evidence: STANDS, by: 'peter', doubt: null, disproof: null };
    const verdicts = reply.criteria.filter(({ index }) => index === position + 1);
    const { met, evidence } = verdicts.find((verdict) => verdict.met === false) ??
      verdicts[0] ?? { met: false, evidence: 'Peter gave no verdict on it' };
    const fault = refused
      ? 'Peter judged other words, which the user never asked for'
      : doubts.find(({ index }) => index === position + 1)?.reason;
    const doubt = (met && fault) || null;
    return { text, met: doubt === null ? met : null, evidence, by: 'peter', doubt, disproof: null };
  });
}

/** Peter clears a concern only if he gives a reason. His objection counts without one. */
function judgementsIn({ reply, concerns }: ResultOf<'peter'>): Judgement[] {
  return concerns.flatMap((concern, position) => {
    const given = reply.judgements.filter(({ index }) => index === position + 1);
    const judgement = given.find(({ justified }) => !justified) ?? given.find(({ reason }) => reason?.trim());
    return judgement ? [{ concern, justified: judgement.justified, reason: judgement.reason }] : [];
  });
}

/**
 * Exempts the work if Peter accepted Lucy's reason for having no test. In a version 1 journal, passing the work was
 * enough for that.
 */
function acceptUntested({ proof, lucy, review }: Attempt, { concerns }: ResultOf<'peter'>): void {
  if (proof?.grade !== 'unproven' || !lucy?.untested_because) return;
  const isJustified = review?.judgements.some(({ concern, justified }) => concern.kind === 'untested' && justified);
  if (!isJustified && concerns.some(({ kind }) => kind === 'untested')) return;
  const reason = `Peter accepted Lucy's reason for having no test: ${lucy.untested_because}`;
  update(proof, { grade: 'exempt', reason, noAnswer: null });
}

type Raised = Reply<'peter'>['findings'][number];

/** The ways to tell which open finding he is raising again, surest first. An agent need not give the number. */
const REPEATS: ((raised: Raised, open: TrackedFinding, number: number) => boolean)[] = [
  ({ repeats }, _open, number) => repeats === number,
  ({ title, path }, open) => title === open.title && path === open.path,
  ({ title }, open) => title === open.title,
];

/** An open finding stays open if he raises it again, and is closed if he does not. */
function trackFindings(attempt: Attempt, findings: Raised[]): void {
  const { round } = attempt;
  const [unmatched, open] = [new Set(findings), new Set(openFindings(attempt))];
  for (const isRepeat of REPEATS) {
    for (const raised of unmatched) {
      const known = attempt.findings.find((one, position) => open.has(one) && isRepeat(raised, one, position + 1));
      if (!known) continue;
      const { repeats: _number, ...finding } = raised;
      update(known, finding);
      open.delete(known);
      unmatched.delete(raised);
    }
  }
  for (const finding of open) finding.closed = { by: 'peter', round };
  for (const { repeats: _number, ...finding } of unmatched) attempt.findings.push({ ...finding, round, closed: null });
}
