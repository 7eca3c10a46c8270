import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TURN_TOKENS } from '../../support/project.ts';
import { FIXTURES, JOURNAL, recordedRun } from '../../support/recorded-run.ts';
import { hosted } from './support.ts';

/** The stored run, with a forge that has its pull request from `branch` open. */
async function recordedPull(name, branch) {
  const { place, forge } = await hosted('github', { place: recordedRun(name) });
  const filledIn = (text) => text.replaceAll('<forge>', forge.settings.url);
  place.write({ [JOURNAL]: filledIn(place.read(JOURNAL)) });
  place.git('push', '-q', 'origin', branch);
  const pull = { number: await forge.maintainer.openPullRequest(branch), branch };
  const receipt = JSON.parse(filledIn(readFileSync(join(FIXTURES, name, 'receipt.json'), 'utf8')));
  expect(await place.receipt('a')).toMatchObject(receipt);
  return { place, forge, pull };
}

test('a stored run that waits for its open pull request goes on after the merge, with its message', async () => {
  const { place, forge, pull } = await recordedPull('version-1-pull-request', 'harness/a');
  expect(await place.status()).toMatchObject({
    stop_reason: 'awaiting_merge',
    usage: { counted: 2 * TURN_TOKENS },
    pull_requests: [{ number: pull.number, state: 'open', features: ['a'] }],
  });

  await forge.maintainer.merge(pull.number, 'squash');
  expect((await place.expectExit(0, 'resume')).stderr).toContain('Cap: 1M tokens');
  expect(place.calls()).toEqual(['lucy b 1', 'peter b 1']);
  expect(place.prompts()[0]).toContain('Keep it small');
  expect(await place.status()).toMatchObject({ stop_reason: 'converged', usage: { counted: 4 * TURN_TOKENS } });
  expect(await place.receipt('a')).toMatchObject({ status: 'completed', pull_request: { state: 'merged' } });
  expect((await forge.pullRequests())[1]).toMatchObject({ branch: 'harness/b', state: 'open' });
});

test('a fresh clone knows the pull request of a stored run by its branch and its commit', async () => {
  const { place, pull } = await recordedPull('version-1-pull-request', 'harness/a');
  const clone = place.clone();
  await clone.expectExit(3, 'code', '--pr-each', '--no-checkpoint');
  expect((await clone.status()).pull_requests).toMatchObject([{ number: pull.number, features: ['a'] }]);
  expect(place.calls()).toEqual([]);
});

test("a stored follow-up that was killed after its gates is reviewed and pushed, with Lucy's reply", async () => {
  const { place, forge, pull } = await recordedPull('version-1-follow-up', 'fruit');
  await forge.colleague.comment(pull.number, 'Add a plum');
  const head = await place.tip(pull);
  expect((await place.status()).usage.counted).toBe(3 * TURN_TOKENS);

  await place.follow();
  const tip = await place.tip(pull);
  expect(place.calls()).toEqual(['peter pr-1-1 1']);
  expect([place.git('rev-parse', `${tip}^`), place.git('show', `${tip}:plum.txt`)]).toEqual([head, 'plum']);
  expect(await place.replies(pull)).toMatchObject([{ body: expect.stringContaining('There is a plum now.') }]);
  expect((await place.status()).usage.counted).toBe(4 * TURN_TOKENS);
  expect(await place.receipt('pr-1-1')).toMatchObject({
    verdict: 'verified',
    measured: { usage: { counted: 2 * TURN_TOKENS } },
  });
});
