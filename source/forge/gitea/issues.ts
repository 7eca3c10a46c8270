import { z } from 'zod';
import { issueText, written } from '../comments.ts';
import { on } from '../failures.ts';
import { ForgeError, type Issue } from '../forge.ts';
import { login, text } from '../repository.ts';
import { type Act, distrustOfLabelled, distrustOfNamed, type People } from '../trust.ts';
import type { GiteaApi } from './api.ts';

const issueSchema = z.object({
  id: z.number(),
  number: z.number(),
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  user: z.object({ login: z.string(), full_name: text }),
  title: z.string(),
  body: text,
  labels: z.array(z.object({ name: z.string() })),
  updated_at: z.string(),
  pull_request: z.unknown().optional(),
});
type GiteaIssue = z.infer<typeof issueSchema>;

const event = z.object({
  id: z.number(),
  type: z.string(),
  user: login,
  created_at: z.string(),
  body: text,
  label: z.object({ name: z.string() }).nullish(),
});
const LABEL_ADDED = '1';

const versions = z.object({ results: z.array(z.object({ value: z.number(), name: z.string() })).nullable() });

export async function namedIssue(api: GiteaApi, number: number, namedAt?: string): Promise<Issue> {
  const issue = await api.request(issueSchema, 'GET /issues/{number}', { number });
  if (issue.pull_request)
    throw new ForgeError({ kind: 'not_found', message: `#${number} is a pull request, not an issue.` });
  const timeline = await timelineOf(api, issue);
  const edits = namedAt ? await editsOf(api, issue, timeline, namedAt) : [];
  const people = await api.people();
  return issueOf(api, people, issue, timeline, await distrustOfNamed(people, edits, namedAt));
}

export async function labelledIssues(api: GiteaApi, label: string): Promise<Issue[]> {
  const listed = await api.list(z.array(issueSchema), 'GET /issues', { labels: label, state: 'open', type: 'issues' });
  // Asked for a label that it does not know, Gitea lists every issue.
  const labelled = listed.filter(({ labels }) => labels.some(({ name }) => name === label));
  const [people, issues] = [await api.people(), [] as Issue[]];
  for (const issue of labelled.sort((one, other) => one.number - other.number)) {
    const timeline = await timelineOf(api, issue);
    const labellings = timeline.filter((event) => event.label?.name === label && event.body === LABEL_ADDED).map(actOf);
    const edits = await editsOf(api, issue, timeline, labellings.at(-1)?.at ?? issue.updated_at);
    issues.push(await issueOf(api, people, issue, timeline, await distrustOfLabelled(people, edits, labellings)));
  }
  return issues;
}

async function issueOf(
  api: GiteaApi,
  people: People,
  { number, html_url, state, user, title, body }: GiteaIssue,
  timeline: z.infer<typeof event>[],
  distrust: Issue['distrust'],
): Promise<Issue> {
  const readComments = () => api.list(z.array(written), 'GET /issues/{number}/comments', { number });
  return {
    number,
    url: html_url,
    state,
    wasReopened: timeline.some(({ type }) => type === 'reopen'),
    ...(await issueText(people, { author: user.login, title, body, distrust }, readComments)),
  };
}

const timelineOf = (api: GiteaApi, { number }: GiteaIssue) =>
  api.list(z.array(event), 'GET /issues/{number}/timeline', { number });
const actOf = ({ user, created_at }: z.infer<typeof event>): Act => ({ by: user, at: created_at });

/** Where the body's history is hidden, any change to the issue after `since` may be an edit by its author. */
async function editsOf(api: GiteaApi, issue: GiteaIssue, timeline: z.infer<typeof event>[], since: string) {
  const possible =
    Date.parse(issue.updated_at) > Date.parse(since) ? [{ by: issue.user.login, at: issue.updated_at }] : [];
  const ofBody = await bodyEdits(api, issue).catch(
    on(['not_found', 'not_permitted', 'token_refused', 'down'], () => possible),
  );
  return [...timeline.filter(({ type }) => type === 'change_title').map(actOf), ...ofBody];
}

/** The API has no history of a body. This is the menu on the issue's page, which only a public repository shows us. */
async function bodyEdits(api: GiteaApi, { number, user, updated_at }: GiteaIssue): Promise<Act[]> {
  const route = `GET ${api.connection.location.url}/{owner}/{repo}/issues/{number}/content-history/list`;
  const { results } = await api.client.request(versions, route, { ...(await api.repositories()).at, number });
  const [_original, ...edits] = (results ?? []).sort((one, other) => one.value - other.value);
  return edits.map(({ name: html }) => {
    const shown = /<strong>([\w.-]+)<\/strong>/.exec(html)?.[1] ?? null;
    // A site may show full names, and a stranger may take a maintainer's login as theirs.
    const by = shown?.toLowerCase() === user.full_name.trim().toLowerCase() || !shown ? user.login : shown;
    return { by, at: /<relative-time [^>]*datetime="([\dTZ:+-]+)"/.exec(html)?.[1] ?? updated_at };
  });
}
