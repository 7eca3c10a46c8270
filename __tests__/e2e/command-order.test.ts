import { expect, test } from 'vitest';
import { boardOf, project, TURN_TOKENS } from '../support/project.ts';

const waitingLucy = ({ feature }, { mark, until }) => mark(feature) ?? until('go');

test('--feature runs that one alone, though another was stopped midway', async () => {
  const place = project({ features: ['a', 'b'], script: { lucy: waitingLucy } });
  await place.expectExit(0, 'code', '--detach');
  await place.reached('a');
  await place.expectExit(0, 'stop');
  place.release('go');
  await place.expectExit(0, 'code', '--feature', 'b');
  expect(place.landed()).toEqual(['b']);
  await place.expectExit(0, 'code');
  expect(place.landed()).toEqual(['b', 'a']);
});

test('resume --parallel 1 works on one feature at a time, though two were stopped midway', async () => {
  const place = project({ features: ['a', 'b'], script: { lucy: waitingLucy } });
  await place.expectExit(0, 'code', '--parallel', '2', '--detach');
  await Promise.all([place.reached('a'), place.reached('b')]);
  await place.expectExit(0, 'stop');
  place.release('go');
  await place.expectExit(0, 'resume', '--parallel', '1');
  expect(place.calls().slice(2)).toEqual(['lucy a 1', 'peter a 1', 'lucy b 1', 'peter b 1']);
  expect(
    new Set(
      place
        .turns()
        .slice(2)
        .map(({ cwd }) => cwd),
    ).size,
  ).toBe(1);
});

test('test, typed at the phase checkpoint, tries the branch that the features landed on', async () => {
  const place = project({ script: { amy: (_, { exists }) => ({ summary: `a.txt: ${exists('a.txt')}` }) } });
  await place.expectExit(3, 'run', '--branch', 'night');
  await place.expectExit(0, 'test');
  expect(place.read('.agent-harness/test/amy_r1.md')).toContain('a.txt: true');
});

test('code after blocked features is a new run, with its own limits, on the same branch', async () => {
  const place = project({ script: { peter: ({ round }) => (round < 3 ? { summary: 'No.' } : undefined) } });
  await place.expectExit(3, 'code', '--max-rounds', '1', '--no-checkpoint', '--branch', 'night');
  await place.expectExit(0, 'retry', 'a');
  await place.expectExit(0, 'code');
  expect(place.landed('night')).toEqual(['a']);
  expect((await place.status()).usage.counted).toBe(4 * TURN_TOKENS);
});

test('retry names a command that works, when there has been no run', async () => {
  const place = project({ features: [{ id: 'a', status: 'blocked' }] });
  expect((await place.expectExit(0, 'retry', 'a')).stderr).toContain('Next: harness code');
});

test('resume pays for nothing after a finished run in which the user settled a feature by hand', async () => {
  const place = project({ script: { lucy: () => ({ outcome: 'question', summary: 'Which?' }) } });
  await place.expectExit(3, 'run');
  place.write({ 'features.json': boardOf([{ id: 'a', status: 'completed' }]) });
  await place.expectExit(0, 'resume', '--no-checkpoint');
  await place.expectExit(0, 'resume');
  expect(place.calls()).toEqual(['lucy a 1', 'amy 1']);
});

test("a run resumes though a secret-looking variable spells its folder, its branch and a feature's id", async () => {
  const place = project({ folder: 'seed-shop', features: ['seed-shop-1'], config: { checkpoints: 'feature' } });
  place.env.SONAR_PROJECT_KEY = 'seed-shop';
  place.git('switch', '-qc', 'seed-shop-next');
  await place.expectExit(3, 'code');
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect(place.landed()).toEqual(['seed-shop-1']);
});

test('resume with more rounds or iterations goes on from the checkpoint where they ran out', async () => {
  const place = project({
    script: {
      peter: ({ feature, round }) => (feature === 'a' && round === 1 ? { summary: 'No.' } : undefined),
      amy: ({ round }) => (round === 1 ? { failures: [{ kind: 'code', title: 'Totals are wrong' }] } : undefined),
    },
  });
  const kindAfter = async (...args) => (await place.expectExit(3, ...args)) && (await place.status()).checkpoint.kind;
  expect(await kindAfter('run', '--max-rounds', '1', '--max-iterations', '1', '--escalate', 'always')).toBe(
    'exhausted',
  );
  expect(await kindAfter('resume', '--max-rounds', '2')).toBe('phase');
  expect(await kindAfter('resume', '--no-checkpoint')).toBe('exhausted');
  await place.expectExit(0, 'resume', '--max-iterations', '2');
  expect(place.turns('amy')).toHaveLength(2);
});
