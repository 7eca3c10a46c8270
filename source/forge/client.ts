import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import { throttling } from '@octokit/plugin-throttling';
import { Headers, type RequestInit, Response } from 'undici';
import { z } from 'zod';
import type { Fetch } from '../http.ts';
import type { Cache } from './cache.ts';
import { forgeFailureOf } from './failures.ts';
import { ForgeError } from './forge.ts';
import type { ForgeAddress } from './location.ts';

const Api = Octokit.plugin(paginateRest, throttling);
const TIMEOUT = 60_000;
const PER_PAGE = 100;

const storedReply = z.object({ etag: z.string(), link: z.string(), body: z.string() });
const storedLimit = z.object({ kind: z.literal('rate_limited'), message: z.string(), until: z.string() });

/** What an adapter is given. */
export interface ForgeLogin {
  location: ForgeAddress;
  token: string;
  bots: string[];
  cache: Cache;
  fetch: Fetch;
  signal?: AbortSignal;
}

export type RouteParameters = Record<string, unknown>;

/** Requests whose replies are validated, and whose failures are `ForgeError`s. Gitea's API is GitHub's in form. */
export class Client {
  readonly #connection: ForgeLogin;
  readonly #origin: string;
  readonly #octokit: InstanceType<typeof Api>;

  constructor(connection: ForgeLogin, baseUrl: string) {
    this.#connection = connection;
    this.#origin = new URL(baseUrl).origin;
    const quiet = () => {};
    this.#octokit = new Api({
      baseUrl,
      auth: connection.token,
      userAgent: 'agent-harness',
      request: { fetch: this.#fetch, log: { warn: quiet } },
      // The plugin spaces our writes as GitHub asks. Waiting out a limit is left to the caller, who has a journal.
      throttle: {
        enabled: connection.location.kind === 'github',
        id: baseUrl,
        onRateLimit: quiet,
        onSecondaryRateLimit: quiet,
      },
    });
  }

  request<T>(schema: z.ZodType<T>, route: string, parameters: RouteParameters = {}): Promise<T> {
    return this.#ask(schema, route, async () => (await this.#octokit.request(route, parameters)).data);
  }

  /** One header of the reply. */
  header(name: string, route: string): Promise<string | undefined> {
    return this.#ask(z.string().optional(), route, async () => (await this.#octokit.request(route)).headers[name]);
  }

  /** Every page that the Link headers lead to. `schema` reads one page. */
  async list<T>(schema: z.ZodType<T[]>, route: string, parameters: RouteParameters, page = 1): Promise<T[]> {
    const pages = await this.#ask(z.array(schema), route, async () => {
      const read: unknown[] = [];
      const replies = this.#octokit.paginate.iterator(route, { ...parameters, per_page: PER_PAGE, page });
      for await (const { data } of replies) read.push(data);
      return read;
    });
    // A full page keeps its ETag when a page is added after it, so its stored links cannot be believed.
    const isFull = pages.at(-1)?.length === PER_PAGE;
    return [...pages.flat(), ...(isFull ? await this.list(schema, route, parameters, page + pages.length) : [])];
  }

  graphql<T>(schema: z.ZodType<T>, query: string, variables: RouteParameters): Promise<T> {
    return this.#ask(schema, 'GraphQL', () => this.#octokit.graphql(query, variables));
  }

  async #ask<T>(schema: z.ZodType<T>, route: string, send: () => Promise<unknown>): Promise<T> {
    const { cache, location, token, signal } = this.#connection;
    const limitKey = `limit ${this.#origin}`;
    const limit = cache.get(limitKey, storedLimit);
    if (limit && Date.parse(limit.until) > Date.now()) throw new ForgeError(limit);

    const reply = await send().catch((error) => {
      signal?.throwIfAborted();
      const failure = forgeFailureOf(error, location.url, token);
      if (failure.kind === 'rate_limited') cache.set(limitKey, failure);
      throw new ForgeError(failure);
    });
    const { success, data, error } = schema.safeParse(reply);
    if (success) return data;
    // A captive portal or a proxy's error page looks like this, and passes as an outage does.
    const fault = error.issues.slice(0, 1).map(({ path, message }) => `${path.join('.')} ${message}`.trim());
    throw new ForgeError({ kind: 'down', message: `${location.url} gave an unexpected reply to ${route}: ${fault}` });
  }

  /** A 304 costs no quota. On a redirect to another origin, `fetch` itself leaves the token behind. */
  #fetch = async (url: string, init: RequestInit): Promise<Response> => {
    if (new URL(url).origin !== this.#origin) throw new Error('its link to the next page leads to another host');
    const { cache, fetch, signal } = this.#connection;
    const isRead = init.method === 'GET';
    const stored = isRead ? cache.get(url, storedReply) : undefined;
    const headers = new Headers(init.headers);
    if (stored) headers.set('if-none-match', stored.etag);
    const timeout = AbortSignal.timeout(TIMEOUT);
    const response = await fetch(url, {
      ...init,
      headers,
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    });

    if (stored && response.status === 304) {
      const headers = {
        ...Object.fromEntries(response.headers),
        'content-type': 'application/json',
        link: stored.link,
      };
      const again = new Response(stored.body, { headers });
      return Object.defineProperty(again, 'url', { value: url });
    }
    // Octokit takes a body that is cut off for an empty one, and so for an empty list.
    const body = await response.clone().text();
    const etag = response.headers.get('etag');
    if (isRead && response.ok && etag && response.headers.get('content-type')?.includes('json')) {
      cache.set(url, { etag, link: response.headers.get('link') ?? '', body });
    }
    return response;
  };
}
