import type { Evidence, Judgement, TrackedFinding } from './attempt.ts';
import type { Identity } from './board.ts';
import { describeConcern } from './concerns.ts';
import { isReworded } from './identity.ts';
import { type Finding, isSerious } from './replies.ts';

export function openFindings(work: Evidence): TrackedFinding[] {
  return work.findings.filter(({ closed }) => !closed);
}

/** A reviewer may give the line by itself, or in the path, as in `server.js:21` or `server.js:21-30`. */
export function placeOfFinding({ path, line }: Finding): { path: string | null; line: number | null } {
  const [, file = path, cited] = /^(.+?)(?::L?|#L)(\d{1,9})(?:[-:–]L?\d+)?$/.exec(path ?? '') ?? [];
  const isLine = (number: number) => Number.isInteger(number) && number > 0;
  return { path: file, line: (file && [line ?? 0, Number(cited)].find(isLine)) || null };
}

export function citePlace(finding: Finding): string | null {
  const { path, line } = placeOfFinding(finding);
  return line === null ? path : `${path}:${line}`;
}

export function describeFinding(finding: Finding): string {
  const { severity, title, detail } = finding;
  const place = citePlace(finding);
  return `- [${severity}] ${title}${place ? ` (${place})` : ''}${detail ? `: ${detail}` : ''}`;
}

export function describeJudgement({ concern, justified, reason }: Judgement): string {
  return `${justified ? 'Justified' : 'Not justified'}: ${describeConcern(concern)}${reason ? ` (${reason})` : ''}`;
}

/** Whether Peter's review holds the feature back. */
export function hasObjections(work: Evidence): boolean {
  const { criteria = [], judgements = [] } = work.review ?? {};
  return (
    openFindings(work).some(isSerious) ||
    criteria.some(({ met }) => met === false) ||
    judgements.some(({ justified }) => !justified)
  );
}

export function describeObjections(work: Evidence): string {
  const unmet = (work.review?.criteria ?? []).flatMap(({ text, met, evidence }, position) =>
    met === false ? [`- Criterion ${position + 1} is not met: ${text}${evidence ? ` (${evidence})` : ''}`] : [],
  );
  const refused = (work.review?.judgements ?? []).flatMap((judgement) =>
    judgement.justified ? [] : [`- ${describeJudgement(judgement)}`],
  );
  return [...openFindings(work).filter(isSerious).map(describeFinding), ...unmet, ...refused].join('\n');
}

/** Peter's last review, unless the feature has been reworded since. Verdicts on other criteria say nothing about these. */
export function reviewInForce({ review }: Evidence, feature: Identity): Evidence['review'] {
  return review && !isReworded(review, feature) ? review : null;
}
