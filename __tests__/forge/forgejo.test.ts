// Replies in the forms that Forgejo's source gives them, where they differ from those of the Gitea that the suite runs.
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { TOKEN_VARIABLE } from '../support/forge-people.ts';
import { repository } from '../support/scratch.ts';
import { forgeAt } from './contract.ts';

const AT = '2026-01-02T03:04:05Z';
const written = { id: 1, user: { login: 'maintainer' }, created_at: AT, submitted_at: AT };
const status = (id, context, description) => ({
  id,
  context,
  description,
  status: 'failure',
  target_url: `/us/shop/actions/runs/4/jobs/${id}`,
});
const REPLIES = {
  '/user': written.user,
  '': { full_name: 'us/shop', default_branch: 'main', archived: false },
  '/commits/abc/status': {
    sha: 'abc',
    statuses: [status(0, 'CI / lint (push)', 'Has been cancelled'), status(1, 'CI / test (pull_request)', 'Failing')],
  },
  '/branches/main': { enable_status_check: true, status_check_contexts: ['CI*(pull_request)', 'Docs*'] },
  '/actions/runs': { workflow_runs: [{ id: 40, html_url: 'https://example.com/us/shop/actions/runs/4' }] },
  '/actions/runs/40/jobs': [{ id: 70 }, { id: 71 }],
  '/actions/jobs/71/logs': 'FAIL tea',
  '/issues/1/comments': [],
  '/pulls/1/reviews': [{ ...written, state: 'COMMENT', dismissed: false, comments_count: 1 }],
  '/pulls/1/reviews/1/comments': [
    { ...written, body: 'These', path: 'a', position: 2, original_position: 0, extra_lines_count: 2 },
  ],
};

test("reads Forgejo's jobs, a cancelled run, patterns of required checks and a comment on several lines", async () => {
  const server = createServer(({ url }, response) => {
    const reply = REPLIES[url.replace(/^\/api\/v1(\/repos\/us\/shop)?|\?.*/g, '')];
    const isText = typeof reply === 'string';
    response.writeHead(reply ? 200 : 404, { 'content-type': isText ? 'text/plain' : 'application/json' });
    response.end(isText ? reply : JSON.stringify(reply));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const place = repository();
  place.git('remote', 'add', 'origin', `http://127.0.0.1:${server.address().port}/us/shop.git`);
  place.env[TOKEN_VARIABLE] = 'a-made-up-token';
  const forge = await forgeAt(place, { kind: 'gitea', token_env: TOKEN_VARIABLE });

  const checks = await forge.checks('abc');
  expect(checks).toMatchObject([
    { job: 'CI / lint', state: 'cancelled' },
    { job: 'CI / test', state: 'failed' },
  ]);
  expect(await forge.log(checks[1])).toBe('FAIL tea');
  expect(await forge.missingChecks('main', checks)).toEqual(['Docs*']);
  expect(await forge.comments(1)).toMatchObject([{ place: { startLine: 2, line: 4 } }]);
});
