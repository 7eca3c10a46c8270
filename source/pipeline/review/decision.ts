import type { Attempt, Criterion, Judgement } from '../../model/attempt.ts';
import { workOf } from '../../model/attempt.ts';
import { isReworded } from '../../model/board.ts';
import type { ResultOf } from '../../model/events.ts';
import { describeObjections, openFindings } from '../../model/findings.ts';
import type { Finding } from '../../model/replies.ts';
import { isSerious } from '../../model/replies.ts';
import { attemptOf } from '../../model/state.ts';
import { openComments } from '../../model/steering.ts';
import type { Exits, Stage } from '../stage.ts';
import { moveTo, sendBack } from '../state-edits.ts';
import { takeTurn } from '../turns/decision.ts';
import { peterBrief } from './brief.ts';

const REWORDED = 'Its criteria were edited on the board while it was being built.';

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
        variant: feature.fingerprint,
        brief: (context) => peterBrief(context, feature),
      }),

    replies: {
      peter(state, result, { feature }) {
        const attempt = attemptOf(state, feature);
        const { reply, fingerprint } = result;
        const { base, commit } = workOf(attempt);
        const [criteria, judgements] = [verdictsIn(result), judgementsIn(result)];
        // An agent can edit the board too, so whoever reads the receipt should know.
        if (isReworded(attempt, result) && !attempt.warnings.includes(REWORDED)) attempt.warnings.push(REWORDED);
        attempt.fingerprint = fingerprint;
        attempt.review = { summary: reply.summary, criteria, judgements, commit, base, fingerprint };
        trackFindings(attempt, reply.findings);
        const objections = describeObjections(attempt);
        if (objections !== '' || reply.findings.some(isSerious))
          return sendBack(attempt, to.failed, { from: 'review', text: objections });
        acceptUntested(attempt);
        for (const comment of openComments(attempt)) comment.closedInRound = attempt.round;
        moveTo(attempt, to.passed);
      },
    },
  } satisfies Stage;
}

/** A criterion that he left out, or judged both ways, is not met. */
function verdictsIn({ reply, criteria, doubts }: ResultOf<'peter'>): Criterion[] {
  return criteria.map((text, position) => {
    const verdicts = reply.criteria.filter(({ index }) => index === position + 1);
    const { met, evidence } = verdicts.find((verdict) => verdict.met === false) ??
      verdicts[0] ?? { met: false, evidence: 'Peter gave no verdict on it' };
    const doubt = (met && doubts.find(({ index }) => index === position + 1)?.reason) || null;
    return { text, met: doubt === null ? met : null, evidence, by: 'peter', doubt, disproof: null };
  });
}

/** It takes a reason to clear a concern, and none to object to one. */
function judgementsIn({ reply, concerns }: ResultOf<'peter'>): Judgement[] {
  return concerns.flatMap((concern, position) => {
    const given = reply.judgements.filter(({ index }) => index === position + 1);
    const judgement = given.find(({ justified }) => !justified) ?? given.find(({ reason }) => reason?.trim());
    return judgement ? [{ concern, justified: judgement.justified, reason: judgement.reason }] : [];
  });
}

/** He was shown her reason for having no test, and raised nothing against it. */
function acceptUntested({ proof, lucy }: Attempt): void {
  if (proof?.grade !== 'unproven' || !lucy?.untested_because) return;
  const reason = `Peter accepted Lucy's reason for having no test: ${lucy.untested_because}`;
  Object.assign(proof, { grade: 'exempt', reason, noAnswer: null });
}

/** An open finding stays open if he repeats its title, and is closed if he does not. */
function trackFindings(attempt: Attempt, findings: Finding[]): void {
  const { round } = attempt;
  const raised = new Map(findings.map((finding) => [finding.title, finding]));
  for (const finding of openFindings(attempt)) {
    const repeated = raised.get(finding.title);
    if (repeated) Object.assign(finding, repeated);
    else finding.closed = { by: 'peter', round };
    raised.delete(finding.title);
  }
  const added = findings.filter(({ title }) => raised.has(title));
  attempt.findings.push(...added.map((finding) => ({ ...finding, round, closed: null })));
}
