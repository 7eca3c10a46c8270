import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

test('"all done" in prose completes nothing', async () => {
  const place = simulate({
    script: {
      lucy: (_, { emit, exit }) => {
        emit({ type: 'text', text: 'All done! <promise>COMPLETE</promise>' });
        exit(0);
      },
    },
  });
  await place.expectExit(3, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'lucy a 1']);
  expect(place.turns()[1].prompt).toContain('Your last reply was refused');
  expect(await place.status()).toMatchObject({ features: { completed: 0 }, checkpoint: { kind: 'problem' } });
});

test('a question completes nothing, and its answer reaches Lucy', async () => {
  const place = simulate({
    script: { lucy: ({ round }) => (round === 1 ? { outcome: 'question', summary: 'Which database?' } : undefined) },
  });
  await place.expectExit(3, 'code');
  expect(await place.status()).toMatchObject({
    features: { completed: 0 },
    checkpoint: { kind: 'question', feature: 'a', detail: 'Which database?' },
  });
  await place.expectExit(2, 'approve');
  await place.expectExit(0, 'approve', '--answer', 'SQLite');
  await place.expectExit(0, 'resume');
  expect(place.turns('lucy')[1].prompt).toContain('SQLite');
  expect(place.landed()).toEqual(['a']);
});

test('an agent that only ever asks is blocked when nobody can answer', async () => {
  const place = simulate({ script: { lucy: () => ({ outcome: 'question', summary: 'Are you sure?' }) } });
  await place.expectExit(3, 'code', '--no-checkpoint', '--max-rounds', '3');
  expect(place.turns()).toHaveLength(3);
  expect(place.statuses()).toEqual({ a: 'blocked' });
});

test('a missing verdict is asked for once more, and then a person is', async () => {
  const place = simulate({ script: { peter: () => 'Looks good to me' } });
  await place.expectExit(3, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'peter a 1']);
  expect(place.landed()).toEqual([]);
});

test('a review that leaves a criterion out has not met it', async () => {
  const place = simulate({ script: { peter: () => ({ summary: 'Fine.', criteria: [{ index: 9, met: true }] }) } });
  await place.expectExit(3, 'code', '--no-checkpoint', '--max-rounds', '2');
  expect(place.turns('lucy')[1].prompt).toContain('Criterion 1 is not met');
  expect(place.statuses()).toEqual({ a: 'blocked' });
});

test('an agent that exits at once is not restarted in a loop, nor spent on every feature', async () => {
  const place = simulate({
    features: [...'abcdefgh'],
    script: {
      lucy: () => {
        throw new Error('segmentation fault');
      },
    },
  });
  const { stderr } = await place.expectExit(3, 'code', '--no-checkpoint');
  expect(stderr).toContain('segmentation fault');
  expect(place.turns()).toHaveLength(6);
  expect((await place.status()).features.blocked).toBe(0);
});

test('escape sequences from an agent or a title never reach the terminal', async () => {
  const place = simulate({
    features: [{ id: 'a', title: 'Title \x1b]0;owned\x07' }],
    script: {
      lucy: (_, { emit }) => {
        emit({ type: 'text', text: '\x1b[2Jcleared' });
        return { outcome: 'blocked', summary: '\x1b[31mred' };
      },
    },
  });
  for (const args of [['code'], ['status'], ['logs'], ['report', 'a']]) {
    const { stdout, stderr } = await place.harness(...args);
    expect(stdout + stderr, args.join(' ')).toMatch(/Title|red/);
    expect(stdout + stderr).not.toContain('\x1b');
  }
});

test('a value of the wrong type goes back to the agent, and is not dropped', async () => {
  const lucy = ({ prompt }, { write }) => {
    write('a.txt', 'a');
    return { outcome: 'done', untested_because: prompt.includes('was refused') ? 'It is only text' : true };
  };
  const place = simulate({ script: { lucy } });
  await place.expectExit(0, 'code');
  expect(place.turns('lucy')[1].prompt).toMatch(/expected string, received boolean\s+→ at untested_because/);
  expect((await place.receipt('a')).model.untested_because).toBe('It is only text');
});
