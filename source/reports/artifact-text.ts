import type { Evidence } from '../model/attempt.ts';
import type { TurnResult } from '../model/events.ts';
import { describeFinding, describeJudgement } from '../model/findings.ts';
import { describeResult } from '../model/gates.ts';
import { describeAnswers } from '../model/plan-phase.ts';
import { personaName, type Reply } from '../model/replies.ts';
import type { State } from '../model/state.ts';
import { compareIterations } from '../model/test-phase.ts';
import { describeFeatures } from '../pipeline/briefs/plan-file.ts';
import { listChecks } from '../pipeline/briefs/sections.ts';
import { bullets, joinParts, section } from '../text/markdown.ts';

export function describeSprint(draft: Reply<'robin'>): string {
  return joinParts(describeFeatures(draft), section('Proposed checks', listChecks(draft)));
}

/** A reply in full, as Markdown. `state` is the one that it led to. */
export function artifactText(result: TurnResult, round: number, feature: string | null, state: State): string {
  const attempt = feature === null ? undefined : state.attempts[feature];
  const heading = `# ${personaName(result.persona)}${attempt ? `, ${attempt.id}` : ''}, round ${round}`;
  switch (result.persona) {
    case 'scout':
      return joinParts(heading, result.reply.guide);
    case 'jeff': {
      const answers = describeAnswers(state.run?.plan.answers ?? []);
      return joinParts(
        result.reply.proposal ?? heading,
        section('Assumptions', bullets(result.reply.assumptions)),
        section('The interview', bullets(answers)),
        section('Questions', bullets(result.reply.questions.map(({ question }) => question))),
      );
    }
    case 'robin':
      return joinParts(
        heading,
        section('Responses', bullets(result.reply.responses)),
        attempt ? null : state.run?.plan.draft?.plan,
        describeSprint(result.reply),
        section('Faults', bullets(result.faults)),
      );
    case 'lucy':
      return joinParts(
        heading,
        `Outcome: ${result.reply.outcome}`,
        result.reply.summary,
        section('The whole feature', result.reply.overview),
        section('Notes', result.reply.notes),
        section('Untested because', result.reply.untested_because),
      );
    case 'amy':
      return joinParts(heading, result.reply.summary, testReport(result.reply, state));
    default: {
      const { reply } = result;
      return joinParts(
        heading,
        reply.summary,
        result.persona === 'peter' && attempt && verdictSections(attempt),
        'findings' in reply && section('Findings', reply.findings.map(describeFinding).join('\n') || 'None.'),
      );
    }
  }
}

function verdictSections({ review }: Evidence): string {
  const verdicts = (review?.criteria ?? []).map(({ text, met, evidence, doubt }, position) => {
    const verdict = met === null ? `left to Amy${doubt ? `, since ${doubt}` : ''}` : `${met ? '' : 'not '}met`;
    return `${position + 1}. ${text}: **${verdict}**. ${evidence ?? ''}`;
  });
  return joinParts(
    section('Criteria', verdicts.join('\n')),
    section('Concerns', bullets((review?.judgements ?? []).map(describeJudgement))),
  );
}

function testReport({ checks, not_tried, observations }: Reply<'amy'>, state: State): string {
  const iterations = state.run?.test.iterations ?? [];
  const { gates = [], failures = [] } = iterations.at(-1) ?? {};
  const { fixed, persisting, regressed } = compareIterations(iterations);
  const comparison = Object.entries({ Fixed: fixed, Persists: persisting, Regressed: regressed });
  return joinParts(
    section('Gates', bullets(gates.map(describeResult))),
    section(
      'Failures',
      bullets(failures.map(({ kind, title, detail }) => `[${kind}] ${title}${detail ? `: ${detail}` : ''}`)) || 'None.',
    ),
    ...(iterations.length > 1 ? comparison.map(([name, titles]) => section(name, bullets(titles) || 'Nothing.')) : []),
    section('Not tried', bullets(not_tried)),
    section(
      'Checks',
      bullets(
        checks.map(({ title, run, page, expect }) => `${title}: \`${run ?? page}\` should give "${expect ?? ''}"`),
      ),
    ),
    section('Observations', bullets(observations)),
  );
}
