import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { connect, PEOPLE, pushFiles, TOKEN_VARIABLE } from '../forge-people.ts';
import { freePort } from '../free-port.ts';
import { scratch } from '../scratch.ts';
import { Api } from './api.ts';
import { now, State } from './state.ts';

const REVIEW_STATES = { approved: 'APPROVED', changes_requested: 'CHANGES_REQUESTED', draft: 'PENDING' };

async function listen(handle) {
  const server = createServer(handle);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** In a process of its own, because a test waits for git without letting this one serve. */
async function serveGit(store) {
  const port = await freePort();
  const flags = ['--export-all', '--enable=receive-pack', '--reuseaddr', '--listen=127.0.0.1', `--port=${port}`];
  const options = { env: store.env, extendEnv: false, reject: false, detached: true };
  const daemon = execa('git', ['daemon', '--verbose', `--base-path=${store.root}`, ...flags], options);
  onTestFinished(() => void process.kill(-daemon.pid, 'SIGKILL'));
  // It speaks first when it is listening.
  await new Promise((resolve) => daemon.stderr.once('data', resolve));
  return `git://127.0.0.1:${port}`;
}

/**
 * `giteaRepository`, on a mock of GitHub that lives as long as the test. It also has check runs, an `app`, which is the
 * account of a CI job, and `api`, with the switches and the counts. The API is served only while the test awaits.
 */
export async function githubRepository(place) {
  const store = scratch();
  const state = new State(store);
  const api = new Api(state);
  const storageRequests = [];
  onTestFinished(() => expect(api.faults).toEqual([]));
  state.url = await listen(api.handle);
  state.storageUrl = await listen((request, response) => {
    storageRequests.push(request.headers);
    response.writeHead(200, { 'content-type': 'text/plain' });
    response.end(state.checkRuns.find(({ id }) => request.url === `/${id}`)?.log);
  });
  const gitSite = await serveGit(store);
  const gitUrl = (owner) => `${gitSite}/${state.fullNameOf(owner)}.git`;

  function newToken(login, rights = {}) {
    const token = `ghp_${randomUUID().replaceAll('-', '')}`;
    api.tokens.set(token, { login, ...rights });
    return token;
  }

  function person(login) {
    const token = newToken(login);
    return {
      token,
      readOnlyToken: async () => newToken(login, { readOnly: true }),
      /** With `scopes` it is a classic one, and with `lacks` a fine-grained one that has all other permissions. */
      newToken: (rights) => newToken(login, rights),
      clone: (place) => connect(place, { gitUrl: gitUrl('maintainer'), token }),
      async fork(place, name = null) {
        const repository = name ? `${login}/${name}` : login;
        state.addRepository(repository);
        connect(place, { gitUrl: gitUrl(repository), token });
      },
      push: async (branch, files) => pushFiles(gitUrl('maintainer'), login, branch, files),
      openIssue: async ({ title, body = '' }) => state.addItem(login, { title, body }).number,
      openPullRequest: async (branch) =>
        state.addItem(login, { owner: 'maintainer', branch, base: 'main', title: branch, body: '', draft: false })
          .number,
      async editIssue(number, change) {
        const issue = Object.assign(state.item(number), change);
        if (change.title) state.write(issue.events, login, {});
        if (!change.body) return;
        // The history starts with the first version, once there is a second.
        if (issue.edits.length === 0) issue.edits.push({ author: issue.author, at: issue.createdAt });
        issue.edits.push({ author: login, at: now() });
      },
      async label(number, label) {
        state.item(number).labels.push(label);
        state.write(state.item(number).events, login, { label });
      },
      status: async (commit, { name, state: result, description = '' }) =>
        state.write(state.statuses, login, { commit, name, state: result, description }),
      /** Each is a new start of its workflow. With no `conclusion` it is still running. */
      async checkRun(commit, { workflow = 'CI', event = 'pull_request', app = 'github-actions', ...run }) {
        const isActions = app === 'github-actions';
        const suite = isActions
          ? state.write(state.workflowRuns, login, { commit, workflow, event }).id
          : state.newId();
        return state.write(state.checkRuns, login, { commit, conclusion: null, summary: null, app, suite, ...run });
      },
      /** `by` is protection or ruleset. */
      async requireChecks(branch, names, by = 'protection') {
        state.required[by][branch] = names;
      },
      comment: async (number, body) => state.write(state.item(number).comments, login, { body }),
      /** A line with `thread`, the id of an earlier one, is a reply to that. */
      review: async (number, { body = '', verdict = null, lines = [] }) =>
        state.addReview(state.item(number), login, { body, state: REVIEW_STATES[verdict] ?? 'COMMENTED', lines }),
      /** The review of this author. */
      async dismiss(number, author) {
        state.item(number).reviews.find((review) => review.author === author).state = 'DISMISSED';
      },
      /** The thread that starts with these words. */
      async resolve(number, body) {
        state.item(number).lines.find((line) => line.body === body).isResolved = true;
      },
      retarget: async (number, base) => Object.assign(state.item(number), { base }),
      setQueued: async (number, isQueued) => state.setQueued(state.item(number), isQueued),
      merge: async (number, style = 'merge') => state.merge(state.item(number), style),
      close: async (number) => Object.assign(state.item(number), { state: 'closed' }),
      reopen: async (number) => Object.assign(state.item(number), { state: 'open', wasReopened: true }),
    };
  }

  const people = Object.fromEntries(PEOPLE.map((login) => [login, person(login)]));
  state.addRepository('maintainer');
  place.git('push', '-q', gitUrl('maintainer'), 'main');
  people.maintainer.clone(place);

  return {
    ...people,
    app: person('github-actions[bot]'),
    copilot: person('copilot-pull-request-reviewer[bot]'),
    forbidActionsPulls() {
      state.mayActionsOpenPulls = false;
    },
    /** As for a token with no `workflow` scope. */
    refuseWorkflows: () =>
      state.refusePushes(
        'git diff --name-only main $new | grep -q ^.github/workflows/',
        'refusing to allow an OAuth App to create or update workflow without `workflow` scope',
      ),
    api,
    /** The server on another origin that logs are fetched from, and the headers that it was sent. */
    storage: { url: state.storageUrl, requests: storageRequests },
    settings: { kind: 'github', url: state.url, repository: 'maintainer/shop', token_env: TOKEN_VARIABLE },
    issueState: async (number) => state.item(number).state,
    pullRequests: async () =>
      state.items
        .filter(({ branch }) => branch)
        .map((pull) => {
          const { number, title, body, draft, branch, headCommit, base, mergedAt } = state.follow(pull);
          return { number, title, body, draft, state: mergedAt ? 'merged' : pull.state, branch, headCommit, base };
        }),
    comments: async (number) =>
      [...state.item(number).comments, ...state.item(number).lines]
        .sort((one, other) => one.id - other.id)
        .map(({ author, body, path = null }) => ({ author, body, path })),
  };
}
