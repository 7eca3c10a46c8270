// `final_plan.md`, which the user may edit: the plan, then the features that were drawn from it.

import type { Reply } from '../../model/replies.ts';
import { diffLines } from '../../text/diff.ts';
import { bullets, joinParts, section } from '../../text/markdown.ts';

const DIVIDER = '<!-- features: edit these, or the plan above, and Robin will redraw the sprint to match -->';
/** Only its start is looked for, since a search and replace may reach the rest. */
const DIVIDERS = /^<!-- features:.*/gm;

export interface PlanEdit {
  /** The part above the features. */
  plan: string;
  changes: string;
  touchesSprint: boolean;
}

const sameWords = (one: string, other: string) => one.replace(/\s+/g, ' ').trim() === other.replace(/\s+/g, ' ').trim();

export function describeFeatures({ sprint }: Reply<'robin'>): string {
  const features = sprint.features.map(({ key, title, description, acceptance_criteria, dependencies }) =>
    joinParts(
      `### ${key}: ${title}`,
      description,
      dependencies.length > 0 && `After: ${dependencies.join(', ')}`,
      bullets(acceptance_criteria),
    ),
  );
  return section(`Sprint: ${sprint.name}`, sprint.goal, ...features);
}

export function planFileText(draft: Reply<'robin'>): string {
  return joinParts(draft.plan, DIVIDER, describeFeatures(draft));
}

/** What the user made of the draft; null if nothing. A file with no divider, as release 0.1.0 wrote, is all plan. */
export function readEdit(draft: Reply<'robin'>, text: string | null): PlanEdit | null {
  if (!text?.trim() || sameWords(text, planFileText(draft))) return null;
  const divider = [...text.matchAll(DIVIDERS)].at(-1);
  const plan = text.slice(0, divider?.index).trim();
  const features = divider && text.slice(divider.index + divider[0].length);
  const touchesSprint = features !== undefined && !sameWords(features, describeFeatures(draft));
  if (!touchesSprint && sameWords(plan, draft.plan ?? '')) return null;
  const before = divider ? planFileText(draft) : (draft.plan ?? '');
  return { plan, touchesSprint, changes: diffLines(before, text) ?? text };
}
