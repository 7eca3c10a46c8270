import { randomUUID } from 'node:crypto';
import { expect, inject } from 'vitest';
import { connect, PEOPLE, pushFiles, TOKEN_VARIABLE } from './forge-people.ts';
import { PASSWORD } from './gitea-server.ts';
import { requires } from './tools.ts';

const ALL_SCOPES = ['write:repository', 'write:issue', 'write:organization', 'write:user'];
const REVIEW_EVENTS = { approved: 'APPROVED', changes_requested: 'REQUEST_CHANGES', draft: 'PENDING' };
const basic = (login) => `Basic ${btoa(`${login}:${PASSWORD}`)}`;

async function call(authorization, method, path, body = undefined) {
  const headers = { authorization, 'content-type': 'application/json' };
  const response = await fetch(`${inject('gitea')}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
  return text && JSON.parse(text);
}

/** For what only the site's pages can do. */
async function submitForm(login, path, fields) {
  const cookies = {};
  async function visit(path, form = null) {
    const cookie = Object.entries(cookies).map((pair) => pair.join('='));
    const posting = form && { method: 'POST', body: new URLSearchParams({ ...form, _csrf: cookies._csrf }) };
    const options = { headers: { cookie: cookie.join('; ') }, redirect: 'manual', ...posting };
    const response = await fetch(inject('gitea') + path, options);
    for (const [, name, value] of response.headers.getSetCookie().map((line) => /(\w+)=([^;]*)/.exec(line)))
      cookies[name] = value;
    return response.status;
  }
  await visit('/user/login', { user_name: login, password: PASSWORD });
  await visit('/');
  expect(await visit(path, fields)).toBe(200);
}

async function newToken(login, scopes = ALL_SCOPES) {
  return (await call(basic(login), 'POST', `/users/${login}/tokens`, { name: randomUUID(), scopes })).sha1;
}

let tokens = null;

async function signUp(username) {
  const account = { username, email: `${username}@example.com`, password: PASSWORD, must_change_password: false };
  await call(basic('site-admin'), 'POST', '/admin/users', account).catch((error) => {
    if (!/already|UNIQUE/.test(error.message)) throw error;
  });
  return [username, await newToken(username)];
}

/**
 * A new repository on the suite's Gitea, holding the main branch of `place`, which becomes the maintainer's clone.
 * Each of `PEOPLE` is a key of the result, and acts on the repository. `githubRepository` has the same shape.
 */
export async function giteaRepository(place, { isPrivate = false } = {}) {
  requires('gitea');
  tokens ??= Promise.all(PEOPLE.map(signUp)).then(Object.fromEntries);
  const [url, name, tokenOf] = [inject('gitea'), `shop-${randomUUID().slice(0, 8)}`, await tokens];
  const repository = `maintainer/${name}`;
  const gitUrl = (login, owner) => `${url.replace('//', `//${login}:${PASSWORD}@`)}/${owner}/${name}.git`;
  const as = (login) => (method, path, body) =>
    call(`token ${tokenOf[login]}`, method, `/repos/${repository}${path}`, body);
  const api = as('maintainer');

  async function list(path, page = 1) {
    const items = await api('GET', `${path}${path.includes('?') ? '&' : '?'}page=${page}`);
    return items.length === 0 ? [] : [...items, ...(await list(path, page + 1))];
  }

  async function linesOf(number) {
    const reviews = await list(`/pulls/${number}/reviews`);
    return (await Promise.all(reviews.map(({ id }) => api('GET', `/pulls/${number}/reviews/${id}/comments`)))).flat();
  }

  function person(login) {
    const [api, token] = [as(login), tokenOf[login]];
    return {
      token,
      /** Any request to the API, for what only Gitea has. */
      site: (method, path, body) => call(`token ${token}`, method, path, body),
      readOnlyToken: () => newToken(login, ['read:repository', 'read:issue', 'read:user']),
      /** Makes `place` this person's clone of the repository. */
      clone: (place) => connect(place, { gitUrl: gitUrl(login, 'maintainer'), token }),
      /** Forks the repository, and makes `place` this person's clone of the fork. */
      async fork(place) {
        await api('POST', '/forks', {});
        connect(place, { gitUrl: gitUrl(login, login), token });
      },
      push: async (branch, files) => pushFiles(gitUrl(login, 'maintainer'), login, branch, files),
      openIssue: async ({ title, body = '' }) => (await api('POST', '/issues', { title, body })).number,
      editIssue: (number, change) => api('PATCH', `/issues/${number}`, change),
      async label(number, label) {
        const known = (await list('/labels')).find(({ name }) => name === label);
        const { id } = known ?? (await api('POST', '/labels', { name: label, color: '#00aabb' }));
        await api('POST', `/issues/${number}/labels`, { labels: [id] });
      },
      /** `state` is pending, success, failure or error. */
      status: (commit, { name, state, description = '' }) =>
        api('POST', `/statuses/${commit}`, { context: name, state, description }),
      comment: (number, body) => api('POST', `/issues/${number}/comments`, { body }),
      /** Of the head commit. Each of `lines` is `{ path, line, body }`, and `verdict` is a `Comment`'s, or `draft`. */
      review: (number, { body = '', verdict = null, lines = [] }) =>
        api('POST', `/pulls/${number}/reviews`, {
          body,
          event: REVIEW_EVENTS[verdict] ?? 'COMMENT',
          comments: lines.map(({ path, line, body }) => ({ path, body, new_position: line })),
        }),
      /** The first review of this author. */
      async dismiss(number, author) {
        const { id } = (await list(`/pulls/${number}/reviews`)).find(({ user }) => user.login === author);
        await api('POST', `/pulls/${number}/reviews/${id}/dismissals`, { message: '' });
      },
      /** The thread that starts with these words. */
      async resolve(number, body) {
        const { id } = (await linesOf(number)).find((line) => line.body === body);
        const fields = { origin: 'timeline', action: 'Resolve', comment_id: id };
        await submitForm(login, `/${repository}/issues/resolve_conversation`, fields);
      },
      retarget: (number, base) => api('PATCH', `/pulls/${number}`, { base }),
      requireChecks: (branch, names) =>
        api('POST', '/branch_protections', {
          rule_name: branch,
          enable_status_check: true,
          status_check_contexts: names,
        }),
      /** `style` is merge or squash. Gitea refuses until it has checked the latest push. */
      merge: (number, style = 'merge') =>
        expect.poll(() => api('POST', `/pulls/${number}/merge`, { Do: style }), { interval: 200 }).toBe(''),
      close: (number) => api('PATCH', `/issues/${number}`, { state: 'closed' }),
      reopen: (number) => api('PATCH', `/issues/${number}`, { state: 'open' }),
    };
  }

  await call(`token ${tokenOf.maintainer}`, 'POST', '/user/repos', {
    name,
    default_branch: 'main',
    private: isPrivate,
  });
  await api('PUT', '/collaborators/colleague', { permission: 'write' });
  if (isPrivate) await api('PUT', '/collaborators/stranger', { permission: 'read' });
  const people = Object.fromEntries(PEOPLE.map((login) => [login, person(login)]));
  place.git('push', '-q', gitUrl('maintainer', 'maintainer'), 'main');
  // Gitea takes note of a first push in the background.
  await expect.poll(async () => (await api('GET', '')).empty).toBe(false);
  people.maintainer.clone(place);

  return {
    ...people,
    /** The `forge` key of harness.yaml. */
    settings: { kind: 'gitea', url, repository, token_env: TOKEN_VARIABLE },
    issueState: async (number) => (await api('GET', `/issues/${number}`)).state,
    /** In any state, oldest first. */
    pullRequests: async () =>
      (await list('/pulls?state=all&sort=oldest')).map(({ number, title, body, draft, state, merged, head, base }) => ({
        number,
        title,
        body,
        draft,
        state: merged ? 'merged' : state,
        branch: head.label,
        headCommit: head.sha,
        base: base.ref,
      })),
    /** What is written in the conversation and on lines, as `{ author, body, path }`. */
    async comments(number) {
      return [...(await api('GET', `/issues/${number}/comments`)), ...(await linesOf(number))]
        .sort((one, other) => one.id - other.id)
        .map(({ user, body, path = null }) => ({ author: user.login, body, path }));
    },
  };
}
