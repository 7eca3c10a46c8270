import type { TurnResult } from '../model/events.ts';
import { describeResult } from '../model/gates.ts';
import { personaName, type Reply } from '../model/replies.ts';
import { compareIterations, describeFinding } from '../model/review.ts';
import type { State } from '../model/state.ts';
import { bullets, joinParts, section } from '../personas/briefs/sections.ts';
import { plural } from '../text/quantities.ts';

export function describeSprint({ sprint, setup, gates }: Reply<'robin'>): string {
  const features = sprint.features.map(({ key, title, acceptance_criteria, dependencies }) =>
    joinParts(
      `### ${key}: ${title}`,
      dependencies.length > 0 && `After: ${dependencies.join(', ')}`,
      bullets(acceptance_criteria),
    ),
  );
  return joinParts(
    section(`Sprint: ${sprint.name}`, sprint.goal, ...features),
    section(
      'Proposed checks',
      setup && `Setup: \`${setup}\``,
      bullets(gates.map(({ name, run }) => `${name}: \`${run}\``)),
    ),
  );
}

/** A reply in a line or so. */
export function gistOf(result: TurnResult): string {
  switch (result.persona) {
    case 'scout':
      return 'Surveyed the project.';
    case 'jeff':
      return result.reply.proposal
        ? 'Wrote the proposal.'
        : `Has ${plural(result.reply.questions.length, 'question')}.`;
    case 'robin':
      return joinParts(`Drafted ${plural(result.reply.sprint.features.length, 'feature')}.`, bullets(result.faults));
    case 'lucy':
      return [result.reply.outcome === 'done' ? '' : `${personaName(result.reply.outcome)}:`, result.reply.summary]
        .join(' ')
        .trim();
    case 'amy':
      return [result.reply.summary, ...result.reply.failures.map(({ kind, title }) => `- [${kind}] ${title}`)]
        .filter(Boolean)
        .join('\n');
    default:
      return [result.reply.summary, ...result.reply.findings.map(({ severity, title }) => `- [${severity}] ${title}`)]
        .filter(Boolean)
        .join('\n');
  }
}

/** A reply in full, as Markdown. `state` is the one that it led to. */
export function artifactText(result: TurnResult, round: number, feature: string | null, state: State): string {
  const record = feature === null ? undefined : state.features[feature];
  const heading = `# ${personaName(result.persona)}${record ? `, ${record.id}` : ''}, round ${round}`;
  switch (result.persona) {
    case 'scout':
      return joinParts(heading, result.reply.guide);
    case 'jeff': {
      const answers = (state.run?.plan.answers ?? []).map(
        ({ question, answer }) => `${question} ${answer ?? '(not answered: assumed)'}`,
      );
      return joinParts(
        result.reply.proposal ?? heading,
        section('The interview', bullets(answers)),
        section('Questions', bullets(result.reply.questions.map(({ question }) => question))),
      );
    }
    case 'robin':
      return joinParts(
        heading,
        section('Responses', bullets(result.reply.responses)),
        result.reply.plan,
        describeSprint(result.reply),
        section('Faults', bullets(result.faults)),
      );
    case 'lucy':
      return joinParts(
        heading,
        `Outcome: ${result.reply.outcome}`,
        result.reply.summary,
        section('Notes', result.reply.notes),
      );
    case 'amy':
      return joinParts(heading, result.reply.summary, testReport(result.reply, state));
    default: {
      const verdicts = (record?.review?.criteria ?? []).map(({ text, met, evidence }, position) => {
        const verdict = met === null ? 'left to Amy' : `${met ? '' : 'not '}met`;
        return `${position + 1}. ${text}: **${verdict}**. ${evidence ?? ''}`;
      });
      const findings = result.reply.findings.map(describeFinding).join('\n');
      return joinParts(
        heading,
        result.reply.summary,
        section('Criteria', verdicts.join('\n')),
        section('Findings', findings || 'None.'),
      );
    }
  }
}

function testReport({ confirmed }: Reply<'amy'>, state: State): string {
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
    section(
      'Confirmed',
      bullets(confirmed.map(({ feature, index, evidence }) => `${feature}, criterion ${index}: ${evidence ?? ''}`)),
    ),
  );
}
