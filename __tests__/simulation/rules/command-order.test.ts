import { expect, test } from 'vitest';
import { boardOf } from '../../support/project.ts';
import { simulate } from '../scripted/simulate.ts';

const waitingLucy = ({ feature }, { mark, until }) => mark(feature) ?? until('go');

test('--feature runs that one alone, though another was stopped midway', async () => {
  const place = simulate({ features: ['a', 'b'], script: { lucy: waitingLucy } });
  place.start('code');
  await place.reached('a');
  await place.expectExit(0, 'stop');
  place.release('go');
  await place.expectExit(0, 'code', '--feature', 'b');
  expect(place.landed()).toEqual(['b']);
  await place.expectExit(0, 'code');
  expect(place.landed()).toEqual(['b', 'a']);
});

test('resume --parallel 1 works on one feature at a time, though two were stopped midway', async () => {
  const place = simulate({ features: ['a', 'b'], script: { lucy: waitingLucy } });
  place.start('code', '--parallel', '2');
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

test('retry names a command that works, when there has been no run', async () => {
  const place = simulate({ features: [{ id: 'a', status: 'blocked' }] });
  expect((await place.expectExit(0, 'retry', 'a')).stderr).toContain('Next: harness code');
});

test('resume pays for nothing after a finished run in which the user settled a feature by hand', async () => {
  const place = simulate({ script: { lucy: () => ({ outcome: 'question', summary: 'Which?' }) } });
  await place.expectExit(3, 'run');
  place.write({ 'features.json': boardOf([{ id: 'a', status: 'completed' }]) });
  await place.expectExit(0, 'resume', '--no-checkpoint');
  await place.expectExit(0, 'resume');
  expect(place.calls()).toEqual(['lucy a 1', 'amy 1']);
});

test('resume with more rounds or iterations goes on from the checkpoint where they ran out', async () => {
  const place = simulate({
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
