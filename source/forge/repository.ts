// Access and pull requests, as far as GitHub and Gitea have one API for them.

import { z } from 'zod';
import { printable } from '../text/printable.ts';
import { HOUR } from './cache.ts';
import { Client, type ForgeLogin, type RouteParameters } from './client.ts';
import { on } from './failures.ts';
import { type Access, ForgeError, type PullRequest } from './forge.ts';

export const text = z
  .string()
  .nullish()
  .transform((given) => given ?? '');
export const login = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? null);
/** Without the time at the start of each line, a job's log reads as the output of a gate does. */
export const jobLog = z
  .union([z.string(), z.instanceof(ArrayBuffer).transform((bytes) => new TextDecoder().decode(bytes))])
  .transform((log) => printable(log).replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, ''));

const repository = z.object({
  full_name: z.string(),
  default_branch: z.string(),
  archived: z.boolean(),
  has_pull_requests: z.boolean().default(true),
  permissions: z.object({ admin: z.boolean(), push: z.boolean() }).default({ admin: false, push: false }),
  parent: z.object({ full_name: z.string() }).nullish(),
});
type ForgeRepository = z.infer<typeof repository>;

export const pullSchema = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  draft: z.boolean().default(false),
  user: login,
  title: z.string(),
  body: text,
  merged_at: z.string().nullable(),
  mergeable: z.boolean().nullish(),
  head: z.object({
    ref: z.string(),
    label: text,
    sha: z.string(),
    repo: z.object({ full_name: z.string() }).nullish(),
  }),
  base: z.object({ ref: z.string() }),
});

export function pullRequestOf(pull: z.infer<typeof pullSchema>): PullRequest {
  return {
    number: pull.number,
    url: pull.html_url,
    state: pull.merged_at ? 'merged' : pull.state,
    draft: pull.draft,
    title: pull.title,
    body: pull.body,
    branch: pull.head.ref,
    headCommit: pull.head.sha,
    base: pull.base.ref,
    mergeable: pull.mergeable ?? null,
  };
}

/** Anyone can copy our words and our branch's name, so only the forge's word on who opened it counts. */
export function ownAmong<T extends z.infer<typeof pullSchema>>(
  pulls: T[],
  author: string | null,
  { pushedTo }: Repositories,
): T[] {
  return pulls
    .filter(({ user, head }) => author !== null && user === author && head.repo?.full_name === pushedTo.full_name)
    .sort((one, other) => one.number - other.number);
}

interface Repositories {
  /** The token's user. */
  self: string | null;
  /** Has the issues and the pull requests. */
  target: ForgeRepository;
  /** Has our branches. */
  pushedTo: ForgeRepository;
  /** The target's branch that new pull requests go to. */
  base: string;
  /** The target, as the parameters of a route. */
  at: { owner: string; repo: string };
}

/** Requests to the repository that has the pull requests. A route's path starts after `/repos/{owner}/{repo}`. */
export class RepositoryApi {
  readonly client: Client;
  #repositories: Promise<Repositories> | undefined;

  constructor(
    readonly connection: ForgeLogin,
    baseUrl: string,
  ) {
    this.client = new Client(connection, baseUrl);
  }

  /** Asks once, unless that fails. */
  repositories(): Promise<Repositories> {
    this.#repositories ??= findRepositories(this.client, this.connection).catch((error) => {
      this.#repositories = undefined;
      throw error;
    });
    return this.#repositories;
  }

  async request<T>(schema: z.ZodType<T>, route: string, parameters: RouteParameters = {}): Promise<T> {
    return this.client.request(schema, inRepository(route), { ...(await this.repositories()).at, ...parameters });
  }
}

export const inRepository = (route: string) => route.replace(' ', ' /repos/{owner}/{repo}');

async function findRepositories(client: Client, { location, cache }: ForgeLogin): Promise<Repositories> {
  const self = await cache.remember(`user ${location.url}`, z.string().nullable(), 24 * HOUR, () =>
    client.request(login, 'GET /user').catch(
      on(['not_permitted'], (failure) => {
        if (/not accessible by integration/i.test(failure.message)) return null;
        throw new ForgeError(failure);
      }),
    ),
  );
  const read = (name: string) =>
    client.request(repository, 'GET /repos/{owner}/{repo}', split(name)).catch(
      on(['not_found'], () => {
        const message = `${location.url} has no repository ${name}, or hides it from this token.`;
        throw new ForgeError({ kind: 'not_found', message });
      }),
    );
  const pushedTo = await read(location.pushedTo);
  const named = location.target ?? pushedTo.parent?.full_name ?? location.pushedTo;
  const target = named.toLowerCase() === location.pushedTo.toLowerCase() ? pushedTo : await read(named);
  return { self, target, pushedTo, base: location.base ?? target.default_branch, at: split(target.full_name) };
}

export function split(repository: string): Repositories['at'] {
  const [owner = '', repo = ''] = repository.split('/');
  return { owner, repo };
}

/** `writes` are routes that change item 0. There is none, so the answer only tells whether the token may write. */
export async function checkAccess(api: RepositoryApi, writes: string[]): Promise<Access> {
  const { location, cache } = api.connection;
  const { self, target, pushedTo, base } = await api.repositories();
  const refuse = (message: string) => new ForgeError({ kind: 'not_permitted', message });
  if (target.archived || !target.has_pull_requests) throw refuse(`${target.full_name} takes no pull requests.`);
  if (self !== null && !pushedTo.permissions.push) {
    throw refuse(`${self} may not push to ${pushedTo.full_name}. Fork it, and make the fork your remote.`);
  }
  await cache.remember(`writes ${location.url} ${target.full_name}`, z.boolean(), 24 * HOUR, async () => {
    for (const route of writes) {
      await api.request(z.unknown(), route, { number: 0, data: {} }).catch(on(['not_found'], () => null));
    }
    return true;
  });
  const fork = { repository: pushedTo.full_name, upstreamUrl: location.gitUrlOf(target.full_name) };
  return {
    login: self,
    repository: target.full_name,
    defaultBranch: target.default_branch,
    base,
    fork: pushedTo.full_name === target.full_name ? null : fork,
  };
}

/** Neither forge can tell such a fork from its parent by the owner's name, which is all that `owner:branch` gives. */
export function isForkOfSameOwner({ target, pushedTo, at }: Repositories): boolean {
  return target.full_name !== pushedTo.full_name && split(pushedTo.full_name).owner === at.owner;
}

/** For `catch` on a creation. Both forges reject a second pull request from a branch. */
export function orTheOpenOne(find: () => Promise<PullRequest | null>) {
  return on(['rejected'], async (failure) => {
    const existing = await find();
    if (existing?.state === 'open') return existing;
    throw new ForgeError(failure);
  });
}
