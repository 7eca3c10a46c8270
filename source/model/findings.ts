import type { Evidence, Judgement, TrackedFinding } from './attempt.ts';
import { type Finding, isSerious } from './replies.ts';

export function openFindings(work: Evidence): TrackedFinding[] {
  return work.findings.filter(({ closed }) => !closed);
}

export function describeFinding({ severity, title, detail, path }: Finding): string {
  return `- [${severity}] ${title}${path ? ` (${path})` : ''}${detail ? `: ${detail}` : ''}`;
}

export function describeJudgement({ concern, justified, reason }: Judgement): string {
  return `${justified ? 'Justified' : 'Not justified'}: ${concern}${reason ? ` (${reason})` : ''}`;
}

/** What in Peter's review holds the feature back. */
export function describeObjections(work: Evidence): string {
  const unmet = (work.review?.criteria ?? []).flatMap(({ text, met, evidence }, position) =>
    met === false ? [`- Criterion ${position + 1} is not met: ${text}${evidence ? ` (${evidence})` : ''}`] : [],
  );
  const refused = (work.review?.judgements ?? []).flatMap((judgement) =>
    judgement.justified ? [] : [`- ${describeJudgement(judgement)}`],
  );
  return [...openFindings(work).filter(isSerious).map(describeFinding), ...unmet, ...refused].join('\n');
}
