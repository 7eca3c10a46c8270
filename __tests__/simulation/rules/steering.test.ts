import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

test('approve --all sends the rest of the run unattended', async () => {
  const place = simulate({ features: ['a', 'b'], config: { checkpoints: 'feature' } });
  await place.expectExit(3, 'run');
  await place.expectExit(0, 'approve', '--all');
  await place.expectExit(0, 'resume');
  expect(place.landed()).toEqual(['a', 'b']);
  expect(place.turns('amy')).toHaveLength(1);
});

test('editing the criteria voids the review', async () => {
  const place = simulate({ config: { checkpoints: 'feature' } });
  await place.expectExit(3, 'code');
  place.write({ 'features.json': place.read('features.json').replace('a works', 'a flies') });
  await place.expectExit(0, 'resume', '--no-checkpoint');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'peter a 1']);
  expect(place.turns('peter')[1].prompt).toContain('a flies');
});

test('status --tmux is one segment that says when a person is needed', async () => {
  const place = simulate({ config: { checkpoints: 'feature' } });
  await place.expectExit(3, 'code');
  expect((await place.expectExit(0, 'status', '--tmux')).stdout).toBe('harness code 0/1 260 needs you: feature');
});

const heldLucy = async ({ feature }, { write, mark, until }) => {
  write('begun.txt', 'begun\n');
  mark(`in-${feature}`);
  await until('go');
};

test('say reaches the next turn, and --now interrupts this one', async () => {
  const place = simulate({ script: { lucy: heldLucy } });
  place.start('code');
  await place.reached('in-a');
  await place.expectExit(0, 'say', 'Keep it small');
  expect(place.turns()).toHaveLength(1);
  await place.expectExit(0, 'say', '--now', '不要改数据库');
  await expect.poll(place.calls).toEqual(['lucy a 1', 'lucy a 1']);
  expect(place.turns()[1].prompt).toMatch(/Keep it small\n- 不要改数据库/);
});

test('notify.command gets each event as JSON on stdin', async () => {
  const place = simulate({ config: { checkpoints: 'feature', notify: { command: 'cat >> "$HOME/heard"' } } });
  await place.expectExit(3, 'code');
  await place.expectExit(0, 'resume', '--no-checkpoint');
  const heard = place.read('../home/heard').trim().split('\n');
  expect(heard.map((line) => JSON.parse(line))).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ type: 'checkpoint', kind: 'feature', feature: 'a' }),
      expect.objectContaining({ message: expect.stringMatching(/^Land a Feature a\?\n1 file changed: checks passed/) }),
      expect.objectContaining({ type: 'finished', reason: 'converged' }),
      expect.objectContaining({ message: 'The run has finished\n1 of 1 feature completed, 260 tokens.' }),
    ]),
  );
});
