import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

async function heldLucy({ feature }, { mark, until }) {
  mark(`in-${feature}`);
  await until(`go-${feature}`);
}

test('a message lasts one turn or stands until it is withdrawn, and a reviewer gets it as context', async () => {
  const place = simulate({ features: ['a', 'b', 'c'], script: { lucy: heldLucy } });
  const run = place.start('code');
  await place.reached('in-a');
  await place.expectExit(0, 'say', 'STANDING');
  const { stdout, stderr } = await place.expectExit(0, 'say', '--once', '--feature', 'b', 'ONCE');
  expect(stdout + stderr).toContain('the next turn on b only');
  place.release('go-a');
  await place.reached('in-b');
  // The turn that held the message is cut short, so its repeat must have it too.
  await place.expectExit(0, 'say', '--once', '--now', 'URGENT');
  await expect.poll(() => place.turns('lucy')).toHaveLength(3);
  place.release('go-b');
  await place.reached('in-c');
  await place.expectExit(0, 'say', '--clear');
  place.release('go-c');
  expect((await run).exitCode).toBe(0);

  const heard = place
    .turns()
    .map(({ persona, feature, prompt }) =>
      [persona, feature, ...(prompt.match(/STANDING|ONCE|URGENT/g) ?? [])].join(' '),
    );
  expect(heard).toEqual([
    'lucy a',
    'peter a STANDING',
    'lucy b STANDING ONCE',
    'lucy b STANDING ONCE URGENT',
    'peter b STANDING',
    'lucy c STANDING',
    'peter c',
  ]);
  expect(place.turns('lucy')[1].prompt).toContain('- About b: ONCE');
  expect(place.turns('lucy')[1].prompt).not.toContain('not an order');
  expect(place.turns('peter')[0].prompt).toContain('not an order');
});

test('say needs either a message or --clear', async () => {
  const place = simulate();
  await place.expectExit(2, 'say');
  await place.expectExit(2, 'say', '--clear', 'Words');
});
