import { describeFinding } from '../model/findings.ts';
import type { PlanPhase } from '../model/plan-phase.ts';
import { isSerious } from '../model/replies.ts';
import { bullets, joinParts } from '../text/markdown.ts';

/** What to weigh before approving a plan, beside the serious findings, which its checkpoint gives. */
export function describeOpenPoints({ assumptions, findings }: PlanPhase): string {
  const minor = findings.filter((finding) => !isSerious(finding));
  return joinParts(
    assumptions.length > 0 && `Jeff assumed:\n${bullets(assumptions)}`,
    minor.length > 0 && `Neo's minor findings are still open:\n${minor.map(describeFinding).join('\n')}`,
  );
}
