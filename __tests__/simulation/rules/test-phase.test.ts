import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

const alwaysFailing = () => ({ failures: [{ kind: 'code', title: 'Crashes' }] });

test("Amy's failures become fix features, and each report compares with the last", async () => {
  const place = simulate({
    script: {
      amy: ({ round }, { write }) => {
        write('by-amy.txt', '');
        const titles = [['Crash', 'Typo'], ['Typo', 'Slow'], []][round - 1];
        return {
          failures: [...titles.map((title) => ({ kind: 'code', title })), { kind: 'flaky', title: 'Now and then' }],
        };
      },
    },
  });
  await place.expectExit(0, 'run', '--no-checkpoint');
  expect(place.features().map(({ title, status }) => `${title}, ${status}`)).toEqual(
    ['Feature a', 'Fix: Crash', 'Fix: Typo', 'Fix: Typo', 'Fix: Slow'].map((title) => `${title}, completed`),
  );
  expect(place.read('.agent-harness/test/amy_r2.md')).toMatch(/Fixed[\s\S]*Crash[\s\S]*Persist[\s\S]*Typo[\s\S]*Slow/i);
  expect(Object.keys(place.filesOn('main'))).not.toContain('by-amy.txt');
  expect(JSON.parse(place.read('features.json')).sprints[0].status).toBe('completed');
  expect(place.read('.agent-harness/run_summary.md')).toContain('5/5 completed');
});

test('red gates fail the phase whatever Amy says', async () => {
  const place = simulate({ config: { gates: [{ name: 'e2e', run: 'false', when: 'sprint' }] } });
  await place.expectExit(1, 'run', '--no-checkpoint', '--max-iterations', '2');
  expect(place.features().map(({ title }) => title)).toEqual(['Feature a', 'Fix: Gate e2e fails']);
  expect(await place.status()).toMatchObject({ phase: 'test', stop_reason: 'tests_failed' });
});

test('an environment failure goes to the user, and costs no iteration', async () => {
  const place = simulate({
    features: [{ id: 'a', status: 'completed' }],
    script: {
      amy: ({ round }) => (round === 1 ? { failures: [{ kind: 'environment', title: 'No database' }] } : undefined),
    },
  });
  await place.expectExit(3, 'test', '--max-iterations', '1');
  expect((await place.status()).checkpoint).toMatchObject({ kind: 'problem', detail: 'No database' });
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect(place.calls()).toEqual(['amy 1', 'amy 2']);
});

test.each([
  ['auto', 1],
  ['never', 1],
  ['always', 3],
])('at the cap with nobody there, --escalate %s exits %i', async (escalate, code) => {
  const place = simulate({ features: [{ id: 'a', status: 'completed' }], script: { amy: alwaysFailing } });
  await place.expectExit(code, 'test', '--max-iterations', '1', '--escalate', escalate);
  expect(place.calls()).toEqual(['amy 1']);
});

test('skipping the phase checkpoint finishes without Amy', async () => {
  const place = simulate();
  await place.expectExit(3, 'run');
  await place.expectExit(0, 'skip');
  await place.expectExit(0, 'resume');
  expect(place.turns('amy')).toEqual([]);
  expect((await place.status()).phase).toBe('done');
});

test('--on-code-exhausted advance tests what landed, and lists the rest', async () => {
  const place = simulate({
    features: ['a', 'b'],
    script: { lucy: ({ feature }) => (feature === 'b' ? { outcome: 'blocked', summary: 'No key' } : undefined) },
  });
  const { stderr } = await place.expectExit(0, 'run', '--no-checkpoint', '--on-code-exhausted', 'advance');
  expect(stderr).toContain('b is blocked: No key');
  expect(place.turns('amy')[0].prompt).toMatch(/Not built[\s\S]*Feature b/);
  expect((await place.status()).stop_reason).toBe('exhausted_advance');
});

test.each([
  ['is not run again on the code that it has passed on', 'true', ['a', 'b']],
  ['that goes by its base is run on the sprint as a whole', ': $HARNESS_BASE', ['a', 'b', '']],
])('a gate %s', async (_what, command, ran) => {
  const gates = [{ name: 'test', run: `echo "for $HARNESS_FEATURE" >> ~/ran; ${command}` }];
  const place = simulate({ features: ['a', 'b'], config: { gates } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  expect(place.read('../home/ran')).toBe(ran.map((feature) => `for ${feature}\n`).join(''));
  expect(place.turns('amy')).toHaveLength(1);
});
