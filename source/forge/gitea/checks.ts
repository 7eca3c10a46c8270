import picomatch from 'picomatch';
import { z } from 'zod';
import { on } from '../failures.ts';
import type { Check } from '../forge.ts';
import { jobLog, text } from '../repository.ts';
import { plainText } from '../visible-text.ts';
import type { GiteaApi } from './api.ts';

const status = z.object({
  id: z.number(),
  context: z.string(),
  status: z.string(),
  description: text,
  target_url: text,
});
const statuses = z
  .object({ sha: z.string(), statuses: z.array(status).nullable() })
  .transform(({ sha, statuses }) => (statuses ?? []).map((status) => ({ ...status, sha })));
const STATES: Record<string, Check['state']> = {
  success: 'passed',
  failure: 'failed',
  error: 'failed',
  warning: 'skipped',
  skipped: 'skipped',
};
/** Actions reports a cancelled job as a failure with these words. */
const CANCELLED = 'Has been cancelled';
/** Actions ends a name with the event, which differs between a pull request and its base. */
const EVENT = / \((?:push|pull_request\w*)\)$/;

const protectedBranch = z
  .object({ enable_status_check: z.boolean(), status_check_contexts: z.array(z.string()).nullish() })
  .transform((branch) => (branch.enable_status_check && branch.status_check_contexts) || []);

const linked = z.array(z.object({ id: z.number(), html_url: text }));
const runs = z.object({ workflow_runs: linked.nullable() }).transform((reply) => reply.workflow_runs ?? []);
/** Forgejo gives a bare array. */
const jobs = z.union([linked, z.object({ jobs: linked }).transform((reply) => reply.jobs)]);

export async function checks(api: GiteaApi, ref: string): Promise<Check[]> {
  const { origin } = new URL(api.connection.location.url);
  return (await api.list(statuses, 'GET /commits/{ref}/status', { ref })).map((status) => ({
    id: `status-${status.id}`,
    name: status.context,
    job: status.context.replace(EVENT, ''),
    commit: status.sha,
    state: status.description === CANCELLED ? 'cancelled' : (STATES[status.status] ?? 'pending'),
    summary: plainText(status.description),
    // Actions gives a path.
    url: status.target_url.replace(/^\/(?!\/)/, `${origin}/`) || null,
  }));
}

/** A required check is a pattern, whose `*` also matches a slash and whose round brackets are only text. */
export async function missingChecks(api: GiteaApi, branch: string, checks: Check[]): Promise<string[]> {
  const patterns = await api
    .request(protectedBranch, 'GET /branches/{branch}', { branch })
    .catch(on(['not_found'], () => []));
  const flat = (name: string) => name.replaceAll('/', '\u2215');
  return patterns.filter(Boolean).filter((pattern) => {
    const matches = picomatch(flat(pattern).replace(/[()|+]/g, '\\$&'), { dot: true, nonegate: true });
    return !checks.some(({ name }) => matches(flat(name)));
  });
}

export function log(api: GiteaApi, check: Check): Promise<string | null> {
  return actionsLog(api, check).catch(on(['not_found', 'not_permitted'], () => null));
}

/** A status of Actions links to its job's page, whose address holds the job's place in the run and not its id. */
async function actionsLog(api: GiteaApi, { commit, url }: Check): Promise<string | null> {
  const [, page, runPage, place] = /((\/actions\/runs\/\d+)\/jobs\/(\d+))(?:\/attempt\/\d+)?$/.exec(url ?? '') ?? [];
  if (!page || !runPage) return null;
  const ofCommit = await api.list(runs, 'GET /actions/runs', { head_sha: commit });
  const run = ofCommit.find(({ html_url }) => html_url.endsWith(runPage));
  const ofRun = run ? await api.list(jobs, 'GET /actions/runs/{run}/jobs', { run: run.id }) : [];
  // Forgejo 16 gives a job no address.
  const job = ofRun.find(({ html_url }) => html_url.endsWith(page)) ?? ofRun[Number(place)];
  return job ? api.request(jobLog, 'GET /actions/jobs/{job}/logs', { job: job.id }) : null;
}
