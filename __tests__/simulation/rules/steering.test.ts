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
