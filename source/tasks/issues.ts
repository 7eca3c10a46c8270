// A forge's issues as a board of our own, so that they run like any other features.

import { marked, type Token } from 'marked';
import type { FeatureStatus } from '../model/board.ts';
import { ISSUES_SPRINT } from '../model/pulls.ts';
import { joinParts, section } from '../text/markdown.ts';
import { clip, oneLine } from '../text/printable.ts';

const MOST_CRITERIA = 50;
const LONGEST_DISCUSSION = 20_000;
const NAMES_CRITERIA = /acceptance|criteria|expected|done when|definition of done|requirements/i;
const DEPENDENCY = /\b(?:depends on|blocked by):? #(\d+)/gi;

export interface IssueText {
  number: number;
  title: string;
  body: string;
  /** From those with write access. */
  comments: { author: string; body: string }[];
}

export const issueId = (number: number): string => `issue-${number}`;

export function issueNumberOf({ sprint, id }: { sprint: string; id: string }): number | null {
  const digits = sprint === ISSUES_SPRINT && /^issue-(\d+)$/.exec(id)?.[1];
  return digits ? Number(digits) : null;
}

/** Those of the `issues` that this one says it depends on. */
export function neededBy({ number, body }: IssueText, issues: IssueText[]): IssueText[] {
  const named = [...body.matchAll(DEPENDENCY)].map(([, digits]) => Number(digits));
  return issues.filter((other) => other.number !== number && named.includes(other.number));
}

export function issueBoard(issues: IssueText[], statusOf: (id: string) => FeatureStatus) {
  const features = issues.map((issue) => {
    const { number, title, body, comments } = issue;
    return {
      id: issueId(number),
      title: oneLine(title),
      description: joinParts(body, describeComments(comments)),
      acceptance_criteria: criteriaInIssue(title, body),
      status: statusOf(issueId(number)),
      dependencies: neededBy(issue, issues).map((other) => issueId(other.number)),
    };
  });
  return { sprints: [{ id: ISSUES_SPRINT, name: 'Issues', goal: '', status: 'in_progress', features }] };
}

function describeComments(comments: IssueText['comments']): string {
  if (comments.length === 0) return '';
  const said = comments.map(({ author, body }) => `${oneLine(author)} wrote:\n\n${body.replace(/^/gm, '> ')}`);
  return section(
    "The maintainers' comments on the issue",
    'They are in order. Where one corrects the issue, a criterion or an earlier comment, the correction is what is asked for.',
    clip(joinParts(...said), LONGEST_DISCUSSION),
  );
}

/** The open items of its checklist, else what it says under a heading such as "Expected", else the whole issue. */
export function criteriaInIssue(title: string, body: string): string[] {
  const tokens = marked.lexer(body);
  const checklist: string[] = [];
  marked.walkTokens(tokens, (token) => {
    // A ticked item is done, or is a form's "I have searched for duplicates".
    if (token.type === 'list_item' && token.task && !token.checked) checklist.push(ownText(token.text));
  });
  const found = (checklist.length > 0 ? checklist : statedCriteria(tokens)).filter(Boolean);
  const whole = `All that the issue asks for is done: ${oneLine(title)}`;
  if (found.length === 0) return [whole];
  return found.length > MOST_CRITERIA ? [...found.slice(0, MOST_CRITERIA - 1), whole] : found;
}

function statedCriteria(tokens: Token[]): string[] {
  const criteria: string[] = [];
  let isInside = false;
  for (const token of tokens) {
    const label =
      token.type === 'heading' || (token.type === 'paragraph' && /^(\*\*.+\*\*:?|.{1,40}:)$/.test(token.text));
    if (label) isInside = NAMES_CRITERIA.test(token.raw) && !/unexpected/i.test(token.raw);
    else if (isInside && token.type === 'list')
      criteria.push(...token.items.map(({ text }: { text: string }) => oneLine(text)));
    else if (isInside && token.type === 'paragraph' && token.text !== '_No response_')
      criteria.push(oneLine(token.text));
  }
  return criteria;
}

/** An item's words, less its box and the items under it. */
function ownText(item: string): string {
  return oneLine(item.replace(/^\[ \] /, '').split(/\n\s*(?:[-*+]|\d+[.)]) \[[ xX]\]/)[0] ?? '');
}
