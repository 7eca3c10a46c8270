import { z } from 'zod';
import type { ForgeLogin } from '../client.ts';
import { on } from '../failures.ts';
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
import { GiteaApi } from './api.ts';
import { checks, log, missingChecks } from './checks.ts';
import { comments, reply } from './comments.ts';
import { labelledIssues, namedIssue } from './issues.ts';

/** Gitea states no limit, so this is GitHub's. */
const BODY_LIMIT = 65_536;
const DRAFT_PREFIX = 'WIP: ';

const giteaPull = pullSchema.extend({ id: z.number() });
const pullOf = (pull: z.infer<typeof giteaPull>): PullRequest => ({
  ...pullRequestOf(pull),
  // Once the branch is deleted, only the label has its name.
  branch: pull.head.label,
  // Gitea calls no draft mergeable.
  mergeable: pull.draft ? null : (pull.mergeable ?? null),
});
const pull = giteaPull.transform(pullOf);

/** Gitea, and Forgejo, which has the same API. */
export function connect(connection: ForgeLogin): Forge {
  const api = new GiteaApi(connection, `${connection.location.url}/api/v1`);
  const writes = ['PATCH /pulls/{number}', 'PATCH /issues/{number}'];
  return {
    bodyLimit: BODY_LIMIT,
    access: () => checkAccess(api, writes),
    // Gitea has no scopes beyond those that `access` has tried.
    checkToken: async () => [],
    issue: (number, namedAt) => namedIssue(api, number, namedAt),
    labelledIssues: (label) => labelledIssues(api, label),
    findPullRequest: (branch) => findPullRequest(api, branch),
    async ownPullRequests() {
      const repositories = await api.repositories();
      const listed = await api.list(z.array(giteaPull), 'GET /pulls', { state: 'open', poster: repositories.self });
      return ownAmong(listed, repositories.self, repositories).map(pullOf);
    },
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
    isQueued: async () => false,
    checks: (ref) => checks(api, ref),
    missingChecks: (base, checks) => missingChecks(api, base, checks),
    log: (check) => log(api, check),
    comments: (number) => comments(api, number),
    reply: (number, { id }, words) => reply(api, number, id, words),
  };
}

async function headOf(api: GiteaApi, branch: string): Promise<string> {
  const repositories = await api.repositories();
  const { target, pushedTo } = repositories;
  if (isForkOfSameOwner(repositories)) return `${pushedTo.full_name}:${branch}`;
  return target.full_name === pushedTo.full_name ? branch : `${split(pushedTo.full_name).owner}:${branch}`;
}

async function findPullRequest(api: GiteaApi, branch: string): Promise<PullRequest | null> {
  const { target, pushedTo, base } = await api.repositories();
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
    base,
    head: target === pushedTo ? branch : `${pushedTo.full_name}:${branch}`,
  };
  const any = await api.request(pull, 'GET /pulls/{base}/{head}', parameters).catch(on(['not_found'], () => null));
  return any && ((await newest('closed')) ?? any);
}
