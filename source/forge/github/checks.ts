import { z } from 'zod';
import { joinParts } from '../../text/markdown.ts';
import { on } from '../failures.ts';
import type { Check } from '../forge.ts';
import { jobLog, text } from '../repository.ts';
import { visibleText } from '../text.ts';
import type { GitHubApi } from './api.ts';

/** By a status's state or a run's conclusion. Any other is pending. */
const STATES: Record<string, Check['state']> = {
  success: 'passed',
  failure: 'failed',
  error: 'failed',
  timed_out: 'failed',
  startup_failure: 'failed',
  cancelled: 'failed',
  neutral: 'skipped',
  skipped: 'skipped',
};

const status = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: text,
  target_url: text,
});
const statuses = z.object({ sha: z.string(), statuses: z.array(status) }).transform(({ sha, statuses }) =>
  statuses.map(
    ({ id, context, state, description, target_url }): Check => ({
      id: `status-${id}`,
      name: context,
      commit: sha,
      state: STATES[state] ?? 'pending',
      summary: visibleText(description),
      url: target_url || null,
    }),
  ),
);

const run = z.object({
  id: z.number(),
  name: z.string(),
  head_sha: z.string(),
  conclusion: text,
  html_url: z.string().nullable(),
  app: z.object({ slug: text }).nullable(),
  output: z.object({ title: text, summary: text, text }),
});
type WorkflowRun = z.infer<typeof run>;

export async function checks(api: GitHubApi, ref: string): Promise<Check[]> {
  const runs = await api.list(z.array(run), 'GET /commits/{ref}/check-runs', { ref });
  // A workflow that is started again cancels its earlier runs, which stay in the list.
  const isReplaced = (run: WorkflowRun) =>
    ['cancelled', 'stale'].includes(run.conclusion) && runs.some(({ name, id }) => name === run.name && id > run.id);
  return [
    ...(await api.list(statuses, 'GET /commits/{ref}/status', { ref })),
    ...runs.filter((run) => !isReplaced(run)).map(checkOf),
  ];
}

function checkOf({ id, name, head_sha, conclusion, html_url, app, output }: WorkflowRun): Check {
  return {
    // The run of an Actions job has the job's id.
    id: `${app?.slug === 'github-actions' ? 'job' : 'run'}-${id}`,
    name,
    commit: head_sha,
    state: STATES[conclusion] ?? 'pending',
    summary: visibleText(joinParts(output.title, output.summary, output.text)) || conclusion,
    url: html_url,
  };
}

export async function log(api: GitHubApi, { id }: Check): Promise<string | null> {
  const job = /^job-(\d+)$/.exec(id)?.[1];
  if (!job) return null;
  return api
    .request(jobLog, 'GET /actions/jobs/{job}/logs', { job })
    .catch(on(['not_found', 'not_permitted'], () => null));
}
