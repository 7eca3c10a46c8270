// What a run needs to go on survives the user's tidying.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { built, HELD_ON_SECOND, moveProject } from '../support/busy-project.ts';
import { project, TURN_TOKENS } from '../support/project.ts';

/** a has landed, and the run was stopped while Lucy was at work on b. */
async function stoppedRun(files = {}) {
  const place = project({ features: ['a', 'b'], script: HELD_ON_SECOND });
  place.write(files);
  const run = place.start('code', '--budget', '1M');
  await place.reached('held');
  await place.expectExit(0, 'stop');
  await run;
  place.setScript({});
  return place;
}

test('after `git clean -fdx` the run resumes, with its work, spend, receipts and private config', async () => {
  const place = await stoppedRun({ '.agent-harness/config.yaml': 'commit_message: "mine: {title}"\n' });
  place.git('clean', '-fdxq');
  expect(await place.status()).toMatchObject({ usage: { counted: 3 * TURN_TOKENS }, next_action: 'harness resume' });

  expect((await place.expectExit(0, 'resume')).stderr).toContain('Cap: 1M tokens');
  expect(built(place)).toEqual(['a', 'b', 'b']);
  expect(place.read('begun.txt')).toBe('begun\n');
  expect(place.git('log', '--format=%s')).toContain('mine: Feature b');
  expect((await place.status()).usage.counted).toBe(5 * TURN_TOKENS);
  expect(await place.receipt('a')).toMatchObject({ verdict: 'verified', model: { summary: 'Built a' } });
});

test('a new clone at the same path knows nothing of the run', async () => {
  const place = await stoppedRun();
  place.git('clone', '-q', moveProject(place), '.');
  expect(await place.status()).toMatchObject({ phase: 'idle', usage: { counted: 0 } });
});

test.each([
  ['in git', true, false],
  ['in git and then cleaned', true, true],
  ['without git', false, false],
])('a project %s that is moved lands the work that waited, with no further turn', async (_name, git, isCleaned) => {
  const place = project({ git, config: { checkpoints: 'feature' } });
  await place.expectExit(3, 'code');
  const moved = moveProject(place);
  if (isCleaned) place.git('-C', moved, 'clean', '-fdxq');

  await place.expectExit(0, 'resume', '--no-checkpoint', '--project', moved);
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
  expect(readFileSync(join(moved, 'a.txt'), 'utf8')).toBe('round 1\n');
  await place.expectExit(0, 'undo', 'a', '-y', '--project', moved);
  expect(existsSync(join(moved, 'a.txt'))).toBe(false);
});

test('a feature whose branch and lane are gone and pruned starts again, and the run says why', async () => {
  const place = await stoppedRun();
  rmSync(place.turns('lucy').at(-1).cwd, { recursive: true });
  place.git('worktree', 'prune');
  place.git('branch', '-D', 'harness/b');
  place.git('reflog', 'expire', '--expire=now', '--all');
  place.git('gc', '-q', '--prune=now');

  const { stderr } = await place.expectExit(0, 'resume');
  expect(stderr).toContain('harness/b');
  expect(place.landed()).toEqual(['a', 'b']);
  expect(built(place)).toEqual(['a', 'b', 'b']);
  expect((await place.status()).usage.counted).toBe(5 * TURN_TOKENS);
});
