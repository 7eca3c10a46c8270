import { z } from 'zod';
import { HOUR } from '../cache.ts';
import type { RouteParameters } from '../client.ts';
import { on } from '../failures.ts';
import { isRunByGitHub } from '../location.ts';
import { inRepository, RepositoryApi } from '../repository.ts';
import { People } from '../trust.ts';

/** GitHub also calls this app `Copilot`, which is the name that people see. */
const COPILOT = 'copilot-pull-request-reviewer[bot]';

const viewer = z.object({ viewer: z.object({ login: z.string() }) });
const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
type Page<T> = { pageInfo: z.infer<typeof pageInfo>; nodes: T[] };

/** One page of a list in GraphQL. */
export const pageOf = <T>(node: z.ZodType<T>) => z.object({ pageInfo, nodes: z.array(node) });

export class GitHubApi extends RepositoryApi {
  async list<T>(schema: z.ZodType<T[]>, route: string, parameters: RouteParameters = {}): Promise<T[]> {
    return this.client.list(schema, inRepository(route), { ...(await this.repositories()).at, ...parameters });
  }

  /** The query is given `$owner` and `$repo`, and `schema` reads its `repository`. */
  async query<T>(schema: z.ZodType<T>, query: string, variables: RouteParameters): Promise<T> {
    const { at } = await this.repositories();
    return (await this.client.graphql(z.object({ repository: schema }), query, { ...at, ...variables })).repository;
  }

  /** Every page of a query that takes `$after`. */
  async queryAll<T>(schema: z.ZodType<Page<T>>, query: string, variables: RouteParameters): Promise<T[]> {
    const { nodes, pageInfo } = await this.query(schema, query, variables);
    const after = pageInfo.hasNextPage && pageInfo.endCursor;
    return after ? [...nodes, ...(await this.queryAll(schema, query, { ...variables, after }))] : nodes;
  }

  /** The login that we write under. Only GraphQL tells an app's token its own. */
  async author(): Promise<string> {
    const { cache, location } = this.connection;
    const ask = async () => (await this.client.graphql(viewer, 'query { viewer { login } }', {})).viewer.login;
    return (await this.repositories()).self ?? cache.remember(`viewer ${location.url}`, z.string(), 24 * HOUR, ask);
  }

  /** GitHub tells only those who can push who else can. For anyone else, `otherwise` has to say. */
  async people(otherwise = async (_login: string) => false): Promise<People> {
    const { self, target, at } = await this.repositories();
    const mayAsk = self === null || target.permissions.push;
    const bots = this.connection.bots.map((bot) => (bot.toLowerCase() === 'copilot' ? COPILOT : bot));
    return new People({ self, author: await this.author() }, bots, async (login) => {
      if (login.endsWith('[bot]')) return false;
      return login === at.owner || ((mayAsk ? await this.#mayWrite(login) : null) ?? otherwise(login));
    });
  }

  /** Null if GitHub will not say. A refusal has no ETag, so it is remembered instead. */
  async unlessRefused<T>(question: string, ask: () => Promise<T>): Promise<T | null> {
    const { cache, location } = this.connection;
    const key = `refused ${location.url} ${(await this.repositories()).target.full_name} ${question}`;
    if (cache.get(key, z.boolean(), HOUR)) return null;
    return ask().catch(
      on(['not_found', 'not_permitted'], () => {
        cache.set(key, true);
        return null;
      }),
    );
  }

  #mayWrite(login: string): Promise<boolean | null> {
    const reply = z
      .object({ permission: z.string() })
      .transform(({ permission }) => /^(write|admin)$/.test(permission));
    const ask = () => this.request(reply, 'GET /collaborators/{login}/permission', { login });
    return this.unlessRefused(`permission of ${login}`, ask);
  }
}

/** Enterprise Server has its API under the site, and GitHub's own clouds have it on a host beside the site. */
export function apiUrlOf(site: string): string {
  return isRunByGitHub(site) ? `https://api.${new URL(site).hostname}` : `${site}/api/v3`;
}
