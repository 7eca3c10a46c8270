import { z } from 'zod';
import type { ForgeLogin } from '../client.ts';
import type { Forge, PullRequest } from '../forge.ts';
import {
  checkAccess,
  isForkOfSameOwner,
  orTheOpenOne,
  ownAmong,
  pullRequestOf,
  pullSchema,
  split,
} from '../repository.ts';
import { apiUrlOf, GitHubApi } from './api.ts';
import { checkToken } from './check-token.ts';
import { checks, log, missingChecks } from './checks.ts';
import { comments, reply } from './comments.ts';
import { labelledIssues, namedIssue } from './issues.ts';

const pull = pullSchema.transform(pullRequestOf);

const QUEUED = `
  query ($owner: String!, $repo: String!, $number: Int!) {
    repository(owner: $owner, name: $repo) { pullRequest(number: $number) { isInMergeQueue } }
  }`;
const queued = z.object({ pullRequest: z.object({ isInMergeQueue: z.boolean() }) });

/** github.com and GitHub Enterprise. */
export function connect(connection: ForgeLogin): Forge {
  const api = new GitHubApi(connection, apiUrlOf(connection.location.url));
  const writes = ['PATCH /pulls/{number}'];
  return {
    bodyLimit: 65_536,
    access: () => checkAccess(api, writes),
    checkToken: () => checkToken(api),
    issue: (number, namedAt) => namedIssue(api, number, namedAt),
    labelledIssues: (label) => labelledIssues(api, label),
    findPullRequest: (branch) => findPullRequest(api, branch),
    async ownPullRequests() {
      const listed = await api.list(z.array(pullSchema), 'GET /pulls', { state: 'open' });
      return ownAmong(listed, await api.author(), await api.repositories()).map(pullRequestOf);
    },
    async createPullRequest({ branch, base, title, body, draft }) {
      const repositories = await api.repositories();
      const fork = isForkOfSameOwner(repositories) && { head_repo: repositories.pushedTo.full_name };
      return api
        .request(pull, 'POST /pulls', { head: await headOf(api, branch), ...fork, base, title, body, draft })
        .catch(orTheOpenOne(() => findPullRequest(api, branch)));
    },
    pullRequest: (number) => api.request(pull, 'GET /pulls/{number}', { number }),
    async updateBody(number, body) {
      await api.request(z.unknown(), 'PATCH /pulls/{number}', { number, body });
    },
    isQueued: async (number) => (await api.query(queued, QUEUED, { number })).pullRequest.isInMergeQueue,
    checks: (ref) => checks(api, ref),
    missingChecks: (base, checks) => missingChecks(api, base, checks),
    log: (check) => log(api, check),
    comments: (number) => comments(api, number),
    reply: (number, { id }, words) => reply(api, number, id, words),
  };
}

async function headOf(api: GitHubApi, branch: string): Promise<string> {
  return `${split((await api.repositories()).pushedTo.full_name).owner}:${branch}`;
}

async function findPullRequest(api: GitHubApi, branch: string): Promise<PullRequest | null> {
  const listed = await api.list(z.array(pullSchema), 'GET /pulls', { head: await headOf(api, branch), state: 'all' });
  const { full_name } = (await api.repositories()).pushedTo;
  // GitHub ignores a filter that it cannot read, and its filter does not tell one owner's repositories apart.
  const ours = listed
    .filter(({ head }) => head.ref === branch && head.repo?.full_name === full_name)
    .map(pullRequestOf);
  return ours.find(({ state }) => state === 'open') ?? ours[0] ?? null;
}
