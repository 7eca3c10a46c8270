// Through GraphQL, since REST does not say who edited a body. The text and its history then come in one reply, too.

import { z } from 'zod';
import { issueText, written } from '../comments.ts';
import type { Issue } from '../forge.ts';
import { type Act, distrustOfLabelled, distrustOfNamed, type People } from '../trust.ts';
import { type GitHubApi, pageOf } from './api.ts';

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
const page = z.object({ issues: pageOf(issueSchema) }).transform(({ issues }) => issues);

export async function namedIssue(api: GitHubApi, number: number, namedAt?: string): Promise<Issue> {
  const { issue } = await api.query(z.object({ issue: issueSchema }), BY_NUMBER, { number });
  const people = await api.people();
  return issueOf(api, people, issue, await distrustOfNamed(people, editsOf(issue), namedAt));
}

export async function labelledIssues(api: GitHubApi, label: string): Promise<Issue[]> {
  const [people, issues] = [await api.people(), [] as Issue[]];
  for (const issue of await api.queryAll(page, BY_LABEL, { label })) {
    const labellings = issue.timelineItems.nodes.filter(
      (event) => event.label?.name.toLowerCase() === label.toLowerCase(),
    );
    const distrust = await distrustOfLabelled(people, editsOf(issue), labellings.map(actOf));
    issues.push(await issueOf(api, people, issue, distrust));
  }
  return issues;
}

async function issueOf(
  api: GitHubApi,
  people: People,
  issue: GitHubIssue,
  distrust: Issue['distrust'],
): Promise<Issue> {
  const { number, url, state, stateReason } = issue;
  const readComments = () => api.list(z.array(written), 'GET /issues/{number}/comments', { number });
  return {
    number,
    url,
    state: state === 'OPEN' ? 'open' : 'closed',
    wasReopened: stateReason === 'REOPENED',
    ...(await issueText(people, { ...issue, distrust }, readComments)),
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
