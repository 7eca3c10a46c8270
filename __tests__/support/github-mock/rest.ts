// The mock's REST routes. Each gives only the fields that have a meaning here, and `description.ts` adds the rest.
import { existsSync } from 'node:fs';
import { WRITERS } from './state.ts';

const REPOSITORY = '/repos/{owner}/{repo}';
const BODY_LIMIT = 65_536;

const COPILOT = 'copilot-pull-request-reviewer[bot]';

const NOT_FOUND = { status: 404, body: { message: 'Not Found' } };
const forbidden = (message) => ({ status: 403, body: { message } });
const invalid = (message) => ({
  status: 422,
  body: { message: 'Validation Failed', errors: [{ code: 'custom', message }] },
});

/** A route returns `{ status, body, headers }`, or `{ items, wrap }` for a list that comes in pages. */
export function restRoutes(state) {
  const user = (login) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' });
  const pageOf = (item, anchor = '') => `${state.url}/maintainer/shop/pull/${item.number}${anchor}`;
  const nameOf = (repository) => {
    const [owner, name] = state.fullNameOf(repository).split('/');
    return { name, full_name: `${owner}/${name}`, owner: user(owner), default_branch: 'main' };
  };
  const labelOf = ({ owner, branch }) => `${owner.split('/')[0]}:${branch}`;
  const written = (pull, { id, author, body }, anchor) => ({
    id,
    user: user(author),
    body,
    html_url: pageOf(pull, `#${anchor}${id}`),
  });
  const commitOf = (ref) => (/^[0-9a-f]{40}$/.test(ref) ? ref : state.tipOf('maintainer', ref));

  const listedPull = (pull) => ({
    number: pull.number,
    html_url: pageOf(pull),
    user: user(pull.author),
    title: pull.title,
    body: pull.body || null,
    state: pull.state,
    draft: pull.draft,
    merged_at: pull.mergedAt ?? null,
    merge_commit_sha: pull.mergeCommit ?? (pull.mergeable ? 'f'.repeat(40) : null),
    head: { label: labelOf(pull), ref: pull.branch, sha: pull.headCommit, repo: nameOf(pull.owner) },
    base: { ref: pull.base, sha: pull.baseCommit, repo: nameOf('maintainer') },
  });
  const wholePull = (pull) => ({ ...listedPull(pull), merged: Boolean(pull.mergedAt), mergeable: pull.mergeable });
  const comment = (pull, one) => ({ ...written(pull, one, 'issuecomment-'), created_at: one.at });
  const lineComment = (pull, one) => ({
    ...written(pull, one, 'discussion_r'),
    created_at: one.at,
    ...(one.author === COPILOT && { user: { login: 'Copilot', type: 'Bot' } }),
    ...(one.startLine && { original_start_line: one.startLine, start_side: 'RIGHT' }),
    pull_request_review_id: one.review,
    path: one.path,
    side: 'RIGHT',
    original_line: one.line,
    original_commit_id: one.commit,
    commit_id: pull.headCommit,
    ...(one.thread && { in_reply_to_id: one.thread }),
  });

  const onPull = (route) => (request) => {
    const pull = state.item(request.pull_number ?? request.issue_number);
    return pull?.branch ? route(state.follow(pull), request) : NOT_FOUND;
  };
  const onCommit = (route) => (request) => (commitOf(request.ref) ? route(commitOf(request.ref)) : NOT_FOUND);

  const ofUpstream = {
    'GET /collaborators/{username}/permission': ({ viewer, username }) =>
      WRITERS[viewer] || viewer.endsWith('[bot]')
        ? { body: { permission: WRITERS[username] ?? 'read' } }
        : forbidden('Must have push access to view collaborator permission.'),

    'GET /pulls': ({ head, state: wanted = 'open' }) => ({
      items: state.items
        .filter((item) => item.branch && (!head || head === labelOf(item)))
        .filter((pull) => wanted === 'all' || pull.state === wanted)
        .map((pull) => listedPull(state.follow(pull)))
        .reverse(),
    }),
    'POST /pulls'({ viewer, body: { head, head_repo, base, title, body = '', draft = false } }) {
      if (viewer === 'github-actions[bot]' && !state.mayActionsOpenPulls)
        return forbidden('GitHub Actions is not permitted to create or approve pull requests.');
      const [branch, named = 'maintainer'] = head.split(':').reverse();
      const owner = head_repo?.replace(/\/shop$/, '') ?? named;
      if (owner === 'maintainer' && branch === base) return invalid(`No commits between ${base} and ${base}`);
      const isSame = (item) => item.state === 'open' && item.owner === owner && item.branch === branch;
      if (!state.tipOf(owner, branch) || !state.tipOf('maintainer', base)) return invalid('No such branch');
      if (state.items.some(isSame)) return invalid(`A pull request already exists for ${owner}:${branch}.`);
      if (body.length > BODY_LIMIT) return invalid('body is too long (maximum is 65536 characters)');
      const pull = state.addItem(viewer, { owner, branch, base, title, body, draft });
      return { status: 201, body: wholePull(state.follow(pull)) };
    },
    'GET /pulls/{pull_number}': onPull((pull) => {
      const body = wholePull(pull);
      if (pull.state === 'open') pull.mergeable ??= state.mergedTree(pull) !== null;
      return { body };
    }),
    'PATCH /pulls/{pull_number}': onPull((pull, { body }) =>
      body.body?.length > BODY_LIMIT ? invalid('body is too long') : { body: wholePull(Object.assign(pull, body)) },
    ),

    'GET /issues/{issue_number}/comments'({ issue_number }) {
      const item = state.item(issue_number);
      return item ? { items: item.comments.map((one) => comment(item, one)) } : NOT_FOUND;
    },
    'POST /issues/{issue_number}/comments': onPull((pull, { viewer, body }) => ({
      status: 201,
      body: comment(pull, state.write(pull.comments, viewer, body)),
    })),
    'GET /pulls/{pull_number}/reviews': onPull((pull, { viewer }) => ({
      items: pull.reviews
        .filter((review) => review.state !== 'PENDING' || review.author === viewer)
        .map((review) => ({
          ...written(pull, review, 'pullrequestreview-'),
          state: review.state,
          commit_id: review.commit,
          ...(review.state !== 'PENDING' && { submitted_at: review.at }),
        })),
    })),
    'GET /pulls/{pull_number}/comments': onPull((pull) => ({ items: pull.lines.map((one) => lineComment(pull, one)) })),
    'POST /pulls/{pull_number}/comments/{comment_id}/replies': onPull((pull, { viewer, comment_id, body }) => {
      const first = pull.lines.find(({ id, thread }) => id === comment_id && !thread);
      if (!first) return NOT_FOUND;
      const hasDraft = pull.reviews.some((review) => review.state === 'PENDING' && review.author === viewer);
      if (hasDraft) return invalid('user_id can only have one pending review per pull request');
      const lines = [{ path: first.path, line: first.line, commit: first.commit, thread: first.id, ...body }];
      const [reply] = state.addReview(pull, viewer, { body: '', state: 'COMMENTED', lines });
      return { status: 201, body: lineComment(pull, reply) };
    }),

    'GET /commits/{ref}/status': onCommit((sha) => {
      const latest = new Map(state.statuses.filter(({ commit }) => commit === sha).map((one) => [one.name, one]));
      return {
        items: [...latest.values()].map(({ id, name, state, description }) => ({
          id,
          context: name,
          state,
          description,
        })),
        wrap: (statuses) => ({ sha, total_count: latest.size, statuses }),
      };
    }),
    'GET /commits/{ref}/check-runs': onCommit((sha) => {
      const runs = state.checkRuns.filter(({ commit }) => commit === sha);
      return {
        items: runs.map(({ id, name, conclusion, app, summary, suite }) => ({
          id,
          name,
          head_sha: sha,
          status: conclusion ? 'completed' : 'in_progress',
          conclusion,
          app: { slug: app },
          check_suite: { id: suite },
          output: { summary },
        })),
        wrap: (check_runs) => ({ total_count: runs.length, check_runs }),
      };
    }),
    'GET /actions/runs'({ head_sha }) {
      const runs = state.workflowRuns.filter(({ commit }) => commit === (head_sha ?? commit));
      return {
        items: runs.map(({ id, workflow, event, commit }) => ({
          id,
          check_suite_id: id,
          name: workflow,
          workflow_id: state.workflowRuns.find((first) => first.workflow === workflow).id,
          event,
          head_sha: commit,
        })),
        wrap: (workflow_runs) => ({ total_count: runs.length, workflow_runs }),
      };
    },
    'GET /branches/{branch}'({ branch }) {
      if (!state.tipOf('maintainer', branch)) return NOT_FOUND;
      const contexts = state.required.protection[branch] ?? [];
      const checks = contexts.map((context) => ({ context, app_id: null }));
      const protection = { required_status_checks: { contexts, checks } };
      return { body: { name: branch, protected: contexts.length > 0, protection } };
    },
    'GET /rules/branches/{branch}': ({ branch }) => ({
      items: (state.required.ruleset[branch] ?? []).map((context) => ({
        type: 'required_status_checks',
        parameters: { required_status_checks: [{ context }], strict_required_status_checks_policy: false },
      })),
    }),
    'GET /actions/jobs/{job_id}/logs': ({ job_id }) =>
      state.checkRuns.some(({ id, log }) => id === job_id && log)
        ? { status: 302, headers: { location: `${state.storageUrl}/${job_id}` } }
        : NOT_FOUND,
  };

  return {
    'GET /user': ({ viewer }) =>
      viewer.endsWith('[bot]')
        ? forbidden('Resource not accessible by integration')
        : { body: { ...user(viewer), user_view_type: 'private' } },
    [`GET ${REPOSITORY}`]({ viewer, owner, repo }) {
      const name = `${owner}/${repo}`;
      if (!existsSync(state.folderOf(name))) return NOT_FOUND;
      const isFork = name !== 'maintainer/shop';
      const permissions = {
        admin: viewer === owner,
        push: viewer === owner || (!isFork && viewer in WRITERS),
        pull: true,
      };
      return { body: { ...nameOf(name), permissions, fork: isFork, ...(isFork && { parent: nameOf('maintainer') }) } };
    },
    ...Object.fromEntries(
      Object.entries(ofUpstream).map(([route, serve]) => [
        route.replace(' ', ` ${REPOSITORY}`),
        (request) => (request.owner === 'maintainer' && request.repo === 'shop' ? serve(request) : NOT_FOUND),
      ]),
    ),
  };
}
