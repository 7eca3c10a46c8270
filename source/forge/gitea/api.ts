import { z } from 'zod';
import type { RouteParameters } from '../client.ts';
import { on } from '../failures.ts';
import { RepositoryApi } from '../repository.ts';
import { People } from '../trust.ts';

const user = z.object({ id: z.number(), login: z.string() });
const team = z.object({
  id: z.number(),
  permission: z.string(),
  units_map: z.record(z.string(), z.string()).nullish(),
});
const WRITES = /^(write|admin|owner)$/;

export class GiteaApi extends RepositoryApi {
  /** Few of Gitea's lists link to their next page, and some ignore `page`. So this reads until nothing is new. */
  async *each<T extends { id: number }>(schema: z.ZodType<T[]>, route: string, parameters: RouteParameters = {}) {
    const seen = new Set<number>();
    for (let page = 1, hasMore = true; hasMore; page++) {
      const items = await this.request(schema.nullable(), route, { ...parameters, page, limit: 50 });
      const fresh = (items ?? []).filter(({ id }) => !seen.has(id));
      for (const { id } of fresh) seen.add(id);
      yield* fresh;
      hasMore = fresh.length > 0;
    }
  }

  async list<T extends { id: number }>(schema: z.ZodType<T[]>, route: string, parameters: RouteParameters = {}) {
    const items: T[] = [];
    for await (const item of this.each(schema, route, parameters)) items.push(item);
    return items;
  }

  async people(): Promise<People> {
    const { self, target } = await this.repositories();
    const ask = (login: string) => (target.permissions.admin ? this.#mayWrite(login) : this.#seemsToWrite(login));
    return new People({ self, author: self }, this.connection.bots, (login) =>
      ask(login).catch(on(['not_found'], () => false)),
    );
  }

  /** Gitea answers this only to an administrator of the repository. */
  async #mayWrite(login: string): Promise<boolean> {
    const reply = z.object({ permission: z.string() });
    const { permission } = await this.request(reply, 'GET /collaborators/{login}/permission', { login });
    return WRITES.test(permission);
  }

  /** Those who can be assigned are the writers and, in an organisation, the teams that only read. */
  async #seemsToWrite(login: string): Promise<boolean> {
    const isAmong = (users: { login: string }[]) => users.some((user) => user.login === login);
    if (!isAmong(await this.request(z.array(user), 'GET /assignees'))) return false;
    // Gitea rejects this question about a person's repository.
    const teams = await this.request(z.array(team), 'GET /teams').catch(on(['rejected'], () => []));
    const writing = teams.filter(({ permission, units_map }) => WRITES.test(units_map?.['repo.code'] ?? permission));
    if (writing.length === teams.length) return true;

    // We are shown the members of our own teams only, and who owns the organisation.
    const { owner } = (await this.repositories()).at;
    const holds = (schema: z.ZodType, route: string, parameters: RouteParameters) =>
      this.client
        .request(schema, route, { login, ...parameters })
        .catch(on(['not_permitted', 'not_found'], () => false));
    for (const { id } of writing) if (await holds(user, 'GET /teams/{id}/members/{login}', { id })) return true;
    const isOwner = z.object({ is_owner: z.boolean() }).transform(({ is_owner }) => is_owner);
    return Boolean(await holds(isOwner, 'GET /users/{login}/orgs/{owner}/permissions', { owner }));
  }
}
