import { z } from 'zod';
import type { ForgeLogin } from '../client.ts';
import { on } from '../failures.ts';
import type { Check, Forge, PullRequest } from '../forge.ts';
import { checkAccess, jobLog, orTheOpenOne, pullRequestOf, pullSchema, split, text } from '../repository.ts';
import { visibleText } from '../text.ts';
import { GiteaApi } from './api.ts';
import { comments, reply } from './comments.ts';
import { labelledIssues, namedIssue } from './issues.ts';

/** Gitea states no limit, so this is GitHub's. */
const BODY_LIMIT = 65_536;
const DRAFT_PREFIX = 'WIP: ';

const giteaPull = pullSchema.extend({ id: z.number() });
const pull = giteaPull.transform(
  (pull): PullRequest => ({
    ...pullRequestOf(pull),
    // Once the branch is deleted, only the label has its name.
    branch: pull.head.label,
    // Gitea calls no draft mergeable.
    mergeable: pull.draft ? null : (pull.mergeable ?? null),
  }),
);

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

const linked = z.array(z.object({ id: z.number(), html_url: z.string() }));
const runs = z.object({ workflow_runs: linked }).transform((reply) => reply.workflow_runs);
const jobs = z.object({ jobs: linked }).transform((reply) => reply.jobs);

/** Gitea, and Forgejo, which has the same API. */
export function connect(connection: ForgeLogin): Forge {
  const api = new GiteaApi(connection, `${connection.location.url}/api/v1`);
  const writes = ['PATCH /pulls/{number}', 'PATCH /issues/{number}'];
  return {
    bodyLimit: BODY_LIMIT,
    access: () => checkAccess(api, writes),
    issue: (number, namedAt) => namedIssue(api, number, namedAt),
    labelledIssues: (label) => labelledIssues(api, label),
    findPullRequest: (branch) => findPullRequest(api, branch),
    async createPullRequest({ branch, base, title, body, draft }) {
      const head = await headOf(api, branch);
      return api
        .request(pull, 'POST /pulls', { head, base, title: draft ? DRAFT_PREFIX + title : title, body })
        .catch(orTheOpenOne(() => findPullRequest(api, branch)));
    },
    pullRequest: (number) => api.request(pull, 'GET /pulls/{number}', { number }),
    async updateBody(number, body) {
      await api.request(z.unknown(), 'PATCH /pulls/{number}', { number, body });
    },
    checks: async (ref) =>
      (await api.list(statuses, 'GET /commits/{ref}/status', { ref })).map((status) => ({
        id: `status-${status.id}`,
        name: status.context,
        commit: status.sha,
        state: STATES[status.status] ?? 'pending',
        summary: visibleText(status.description),
        // Gitea Actions gives a path.
        url: status.target_url.replace(/^\/(?!\/)/, `${new URL(connection.location.url).origin}/`) || null,
      })),
    log: (check) => actionsLog(api, check).catch(on(['not_found', 'not_permitted'], () => null)),
    comments: (number) => comments(api, number),
    reply: (number, { id }, words) => reply(api, number, id, words),
  };
}

async function headOf(api: GiteaApi, branch: string): Promise<string> {
  const { target, pushedTo } = await api.repositories();
  return target.full_name === pushedTo.full_name ? branch : `${split(pushedTo.full_name).owner}:${branch}`;
}

async function findPullRequest(api: GiteaApi, branch: string): Promise<PullRequest | null> {
  const { target, pushedTo } = await api.repositories();
  const newest = async (state: string) => {
    for await (const { number, head } of api.each(z.array(giteaPull), 'GET /pulls', { state })) {
      if (head.label === branch && head.repo?.full_name === pushedTo.full_name) {
        return api.request(pull, 'GET /pulls/{number}', { number });
      }
    }
    return null;
  };
  const open = await newest('open');
  if (open) return open;
  // The list cannot be filtered, and the closed ones may be thousands. This gives any one of ours, not the newest.
  const parameters = {
    base: target.default_branch,
    head: target === pushedTo ? branch : `${pushedTo.full_name}:${branch}`,
  };
  const any = await api.request(pull, 'GET /pulls/{base}/{head}', parameters).catch(on(['not_found'], () => null));
  return any && ((await newest('closed')) ?? any);
}

/** A status of Gitea Actions links to its job's page, whose address does not hold the job's id. */
async function actionsLog(api: GiteaApi, { commit, url }: Check): Promise<string | null> {
  const [page, runPage] = /(\/actions\/runs\/\d+)\/jobs\/\d+$/.exec(url ?? '') ?? [];
  if (!page || !runPage) return null;
  const ofCommit = await api.list(runs, 'GET /actions/runs', { head_sha: commit });
  const run = ofCommit.find(({ html_url }) => html_url.endsWith(runPage));
  const ofRun = run ? await api.list(jobs, 'GET /actions/runs/{run}/jobs', { run: run.id }) : [];
  const job = ofRun.find(({ html_url }) => html_url.endsWith(page));
  return job ? api.request(jobLog, 'GET /actions/jobs/{job}/logs', { job: job.id }) : null;
}
