// Through GraphQL, since REST does not say who edited a body. The text and its history then come in one reply, too.

import { z } from 'zod';
import type { Issue } from '../forge.ts';
import { visibleText } from '../text.ts';
import { type Act, distrustOfLabelled, distrustOfNamed } from '../trust.ts';
import type { GitHubApi } from './api.ts';

const FRAGMENTS = `
  fragment who on Actor { __typename login }
  fragment issue on Issue {
    number url state stateReason title body lastEditedAt
    author { ...who }
    userContentEdits(first: 100) { totalCount nodes { editedAt editor { ...who } } }
    timelineItems(last: 100, itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT]) {
      nodes {
        ... on LabeledEvent { createdAt actor { ...who } label { name } }
        ... on RenamedTitleEvent { createdAt actor { ...who } }
      }
    }
  }`;
const BY_NUMBER = `
  query ($owner: String!, $repo: String!, $number: Int!) {
    repository(owner: $owner, name: $repo) { issue(number: $number) { ...issue } }
  } ${FRAGMENTS}`;
const BY_LABEL = `
  query ($owner: String!, $repo: String!, $label: String!, $after: String) {
    repository(owner: $owner, name: $repo) {
      issues(first: 25, after: $after, labels: [$label], states: [OPEN], orderBy: { field: CREATED_AT, direction: ASC }) {
        pageInfo { hasNextPage endCursor }
        nodes { ...issue }
      }
    }
  } ${FRAGMENTS}`;

/** GraphQL leaves out the ending that keeps an app's login apart from a person's. */
const who = z
  .object({ __typename: z.string(), login: z.string() })
  .transform(({ __typename, login }) => (__typename === 'Bot' ? `${login}[bot]` : login))
  .nullable();
const issueSchema = z.object({
  number: z.number(),
  url: z.string(),
  state: z.enum(['OPEN', 'CLOSED']),
  stateReason: z.string().nullish(),
  title: z.string(),
  body: z.string(),
  lastEditedAt: z.string().nullable(),
  author: who,
  userContentEdits: z
    .object({ totalCount: z.number(), nodes: z.array(z.object({ editedAt: z.string(), editor: who })) })
    .nullable(),
  timelineItems: z.object({
    nodes: z.array(z.object({ createdAt: z.string(), actor: who, label: z.object({ name: z.string() }).optional() })),
  }),
});
type GitHubIssue = z.infer<typeof issueSchema>;
const page = z.object({
  issues: z.object({
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
    nodes: z.array(issueSchema),
  }),
});

export async function namedIssue(api: GitHubApi, number: number, namedAt?: string): Promise<Issue> {
  const { issue } = await api.query(z.object({ issue: issueSchema }), BY_NUMBER, { number });
  return issueOf(issue, await distrustOfNamed(await api.people(), editsOf(issue), namedAt));
}

export async function labelledIssues(api: GitHubApi, label: string): Promise<Issue[]> {
  const [people, issues] = [await api.people(), [] as Issue[]];
  let after: string | null = null;
  do {
    const { nodes, pageInfo }: z.infer<typeof page>['issues'] = (await api.query(page, BY_LABEL, { label, after }))
      .issues;
    for (const issue of nodes) {
      const labellings = issue.timelineItems.nodes.filter(
        (event) => event.label?.name.toLowerCase() === label.toLowerCase(),
      );
      issues.push(issueOf(issue, await distrustOfLabelled(people, editsOf(issue), labellings.map(actOf))));
    }
    after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
  } while (after);
  return issues;
}

function issueOf(issue: GitHubIssue, distrust: Issue['distrust']): Issue {
  const { number, url, state, stateReason, author, title, body } = issue;
  const texts = { title: visibleText(title), body: visibleText(body) };
  return {
    number,
    url,
    state: state === 'OPEN' ? 'open' : 'closed',
    author: author ?? 'ghost',
    ...texts,
    wasReopened: stateReason === 'REOPENED',
    distrust,
  };
}

const actOf = ({ actor, createdAt }: GitHubIssue['timelineItems']['nodes'][number]): Act => ({
  by: actor,
  at: createdAt,
});

function editsOf({ userContentEdits: history, lastEditedAt, timelineItems }: GitHubIssue): Act[] {
  const edits = history?.nodes.map(({ editor, editedAt }) => ({ by: editor, at: editedAt })) ?? [];
  const isWhole = edits.length > 0 && edits.length === history?.totalCount;
  const unseen = lastEditedAt && !isWhole ? [{ by: null, at: lastEditedAt }] : [];
  return [...edits, ...unseen, ...timelineItems.nodes.filter(({ label }) => !label).map(actOf)];
}
