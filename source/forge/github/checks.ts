import { z } from 'zod';
import { joinParts } from '../../text/markdown.ts';
import { on } from '../failures.ts';
import type { Check } from '../forge.ts';
import { jobLog, text } from '../repository.ts';
import { plainText, visibleText } from '../visible-text.ts';
import type { GitHubApi } from './api.ts';

/** By a status's state or a run's conclusion. Any other is pending. */
const STATES: Record<string, Check['state']> = {
  success: 'passed',
  failure: 'failed',
  error: 'failed',
  timed_out: 'failed',
  startup_failure: 'failed',
  cancelled: 'cancelled',
  stale: 'cancelled',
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
      job: context,
      commit: sha,
      state: STATES[state] ?? 'pending',
      summary: plainText(description),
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
  check_suite: z.object({ id: z.number() }).nullish(),
  output: z.object({ title: text, summary: text, text }),
});
type CheckRun = z.infer<typeof run>;
const workflowRun = z.object({ check_suite_id: z.number().optional(), workflow_id: z.number(), event: z.string() });

const required = z.object({ contexts: z.array(z.string()) });
const protectedBranch = z
  .object({ protection: z.object({ required_status_checks: required.optional() }).optional() })
  .transform(({ protection }) => protection?.required_status_checks?.contexts ?? []);
const rule = z.object({
  parameters: z.object({ required_status_checks: z.array(z.object({ context: z.string() })).optional() }).optional(),
});

const ACTIONS = 'github-actions';
const noneIfHidden = on(['not_found', 'not_permitted'], () => []);

export async function checks(api: GitHubApi, ref: string): Promise<Check[]> {
  const runs = await api.list(z.array(run), 'GET /commits/{ref}/check-runs', { ref });
  // A check run does not name its workflow, which matters only if it did not pass.
  const doubtful = runs.find(({ app, conclusion }) => app?.slug === ACTIONS && conclusion !== 'success');
  const workflows = doubtful
    ? await api.list(z.array(workflowRun), 'GET /actions/runs', { head_sha: doubtful.head_sha }).catch(noneIfHidden)
    : [];
  // Each start of a workflow leaves its runs in the list. Those for a push and for a pull request test different commits.
  const latest = new Map<string, Check>();
  for (const run of runs.toSorted((one, other) => one.id - other.id)) {
    const workflow = workflows.find(({ check_suite_id }) => check_suite_id === run.check_suite?.id);
    const check = checkOf(run, `${workflow?.workflow_id ?? run.app?.slug} ${run.name}`);
    latest.set(`${workflow?.event} ${check.job}`, check);
  }
  return [...(await api.list(statuses, 'GET /commits/{ref}/status', { ref })), ...latest.values()];
}

/** Branch protection and rulesets can each require checks. A plan that has no rulesets refuses the question. */
export async function missingChecks(api: GitHubApi, branch: string, checks: Check[]): Promise<string[]> {
  const protectedBy = await api.request(protectedBranch, 'GET /branches/{branch}', { branch }).catch(noneIfHidden);
  const rules = await api.unlessRefused('rules', () =>
    api.list(z.array(rule), 'GET /rules/branches/{branch}', { branch }),
  );
  const ruled = (rules ?? []).flatMap(({ parameters }) => parameters?.required_status_checks ?? []);
  const names = new Set([...protectedBy, ...ruled.map(({ context }) => context)]);
  return [...names].filter((name) => !checks.some((check) => check.name === name));
}

function checkOf({ id, name, head_sha, conclusion, html_url, app, output }: CheckRun, job: string): Check {
  return {
    // The run of an Actions job has the job's id.
    id: `${app?.slug === ACTIONS ? 'job' : 'run'}-${id}`,
    name,
    job,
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
