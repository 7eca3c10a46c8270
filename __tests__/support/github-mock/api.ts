// What GitHub does around every route: tokens, quota, pages and ETags. It is laid out as Enterprise Server is.
import { createHash } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { checkReply, checkRequest } from './description.ts';
import { answerQuery } from './graphql.ts';
import { restRoutes } from './rest.ts';

export const HOURLY_QUOTA = 5000;
const HOUR = 3_600_000;
/** The routes that a fine-grained token needs each permission for. */
const PERMISSIONS = { checks: /check-runs$/, statuses: /status$/, actions: /\/actions\// };
const error = (status, message, headers = {}) => ({ status, headers, body: checkReply(null, status, { message }) });

export class Api {
  /** Token to `{ login, readOnly, scopes, lacks }`. Only a classic one has `scopes`. Delete one to have it expire. */
  tokens = new Map();
  /** Each as `{ method, path, status }`. */
  requests = [];
  /** Departures from GitHub's descriptions, which fail the test. */
  faults = [];
  /** Requests that were charged, which is all but the 304s and those that a limit or a bad token turned away. */
  quotaUsed = 0;
  /** The most items on a page, whatever was asked for. */
  pageSize = 100;
  /** While set, every reply has this status, such as 502. */
  outage = null;
  /** Called with `{ method, path }` before a reply is sent. If it returns true, the connection is cut instead. */
  dropsReply = (_request) => false;
  /** Requests whose path matches get a page that is no JSON, as from a broken proxy. */
  garbles = null;
  /** Where links to the next page lead. */
  linkOrigin = null;

  #state;
  #routes;
  #window = { remaining: 0, reset: 0 };
  #slowUntil = 0;

  constructor(state) {
    this.#state = state;
    this.#routes = Object.entries(restRoutes(state)).map(([route, serve]) => {
      const pattern = new RegExp(`^${route.replace(' ', ' /api/v3').replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`);
      return { route, pattern, serve };
    });
  }

  /** The primary rate limit. */
  spendQuota(seconds) {
    this.#window = { remaining: 0, reset: Math.ceil(Date.now() / 1000 + seconds) * 1000 };
  }

  /** The secondary rate limit. */
  slowDown(seconds) {
    this.#slowUntil = Date.now() + seconds * 1000;
  }

  handle = async (request, response) => {
    const url = new URL(request.url, this.#state.url);
    const {
      status = 200,
      headers,
      body,
    } = await this.#answer(request, url).catch((fault) => {
      this.faults.push(`${request.method} ${request.url}: ${fault.message}`);
      return error(500, fault.message);
    });
    this.requests.push({ method: request.method, path: url.pathname, status });
    if (this.dropsReply(this.requests.at(-1))) return void response.destroy();
    if (this.garbles?.test(url.pathname)) return void response.end('<html>Oops</html>');
    const { scopes } = this.#accountOf(request) ?? {};
    response.writeHead(status, {
      ...(scopes && { 'x-oauth-scopes': scopes.join(', ') }),
      'content-type': 'application/json; charset=utf-8',
      'x-ratelimit-limit': HOURLY_QUOTA,
      'x-ratelimit-remaining': this.#window.remaining,
      'x-ratelimit-reset': Math.ceil(this.#window.reset / 1000),
      ...headers,
    });
    response.end(JSON.stringify(body));
  };

  #accountOf(request) {
    return this.tokens.get(request.headers.authorization?.replace(/^(token|bearer) /i, ''));
  }

  async #answer(request, url) {
    const sent = await text(request);
    const body = sent ? JSON.parse(sent) : undefined;
    const isGraphql = `${request.method} ${url.pathname}` === 'POST /api/graphql';
    const account = this.#accountOf(request);
    if (Date.now() >= this.#window.reset) this.#window = { remaining: HOURLY_QUOTA, reset: Date.now() + HOUR };

    if (this.outage) return error(this.outage, 'Server Error');
    if (!account) return error(401, 'Bad credentials');
    if (Date.now() < this.#slowUntil) {
      const headers = { 'retry-after': Math.ceil((this.#slowUntil - Date.now()) / 1000) };
      return error(403, 'You have exceeded a secondary rate limit.', headers);
    }
    if (this.#window.remaining === 0) {
      const message = 'API rate limit exceeded';
      return isGraphql ? { body: { errors: [{ type: 'RATE_LIMITED', message }] } } : error(403, message);
    }

    const reply = isGraphql
      ? { body: await answerQuery(this.#state, body, this.pageSize, account.login) }
      : this.#rest(request.method, url, account, body);
    if (request.method === 'GET' && reply.status === 200) {
      // As on GitHub, the ETag is of the body alone, and so says nothing of later pages.
      const etag = `W/"${createHash('sha256').update(JSON.stringify(reply.body)).digest('hex')}"`;
      if (request.headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
      reply.headers = { ...reply.headers, etag };
    }
    this.quotaUsed++;
    this.#window.remaining--;
    return reply;
  }

  #rest(method, url, { login, readOnly, lacks = [] }, body) {
    const line = `${method} ${url.pathname}`;
    const { route, pattern, serve } = this.#routes.find(({ pattern }) => pattern.test(line)) ?? {};
    if (!route) throw new Error('The mock has no such route');
    const inPath = Object.entries(pattern.exec(line).groups ?? {}).map(([name, one]) => [
      name,
      decodeURIComponent(one),
    ]);
    const parameters = checkRequest(route, Object.fromEntries([...inPath, ...url.searchParams]), body);
    const isLacking = lacks.some((permission) => PERMISSIONS[permission].test(route));
    if (isLacking || (readOnly && method !== 'GET'))
      return error(403, 'Resource not accessible by personal access token');

    const served = serve({ ...parameters, viewer: login, body });
    const { status = 200, headers, body: reply } = served.items ? this.#page(served, parameters, url) : served;
    return { status, headers, body: checkReply(route, status, reply) };
  }

  #page({ items, wrap = (page) => page }, { page = 1, per_page = 30 }, url) {
    const size = Math.min(per_page, this.pageSize);
    const next = new URL(url.pathname + url.search, this.linkOrigin ?? url);
    next.searchParams.set('page', page + 1);
    const headers = page * size < items.length ? { link: `<${next}>; rel="next"` } : {};
    return { headers, body: wrap(items.slice((page - 1) * size, page * size)) };
  }
}
