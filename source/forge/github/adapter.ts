import { z } from 'zod';
import type { ForgeLogin } from '../client.ts';
import type { Forge, PullRequest } from '../forge.ts';
import { checkAccess, orTheOpenOne, pullRequestOf, pullSchema, split } from '../repository.ts';
import { apiUrlOf, GitHubApi } from './api.ts';
import { checks, log } from './checks.ts';
import { comments, reply } from './comments.ts';
import { labelledIssues, namedIssue } from './issues.ts';

const pull = pullSchema.transform(pullRequestOf);

/** github.com and GitHub Enterprise. */
export function connect(connection: ForgeLogin): Forge {
  const api = new GitHubApi(connection, apiUrlOf(connection.location.url));
  const writes = ['PATCH /pulls/{number}'];
  return {
    bodyLimit: 65_536,
    access: () => checkAccess(api, writes),
    issue: (number, namedAt) => namedIssue(api, number, namedAt),
    labelledIssues: (label) => labelledIssues(api, label),
    findPullRequest: (branch) => findPullRequest(api, branch),
    async createPullRequest({ branch, base, title, body, draft }) {
      return api
        .request(pull, 'POST /pulls', { head: await headOf(api, branch), base, title, body, draft })
        .catch(orTheOpenOne(() => findPullRequest(api, branch)));
    },
    pullRequest: (number) => api.request(pull, 'GET /pulls/{number}', { number }),
    async updateBody(number, body) {
      await api.request(z.unknown(), 'PATCH /pulls/{number}', { number, body });
    },
    checks: (ref) => checks(api, ref),
    log: (check) => log(api, check),
    comments: (number) => comments(api, number),
    reply: (number, { id }, words) => reply(api, number, id, words),
  };
}

async function headOf(api: GitHubApi, branch: string): Promise<string> {
  return `${split((await api.repositories()).pushedTo.full_name).owner}:${branch}`;
}

async function findPullRequest(api: GitHubApi, branch: string): Promise<PullRequest | null> {
  const listed = await api.list(z.array(pull), 'GET /pulls', { head: await headOf(api, branch), state: 'all' });
  // GitHub ignores a filter that it cannot read.
  const ours = listed.filter((pull) => pull.branch === branch);
  return ours.find(({ state }) => state === 'open') ?? ours[0] ?? null;
}
