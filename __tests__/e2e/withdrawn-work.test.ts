// Work that the user withdraws or changes while it is under way.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

test.each(['round', 'land'])(
  'with one lane and a %s gate, an approved feature lands while Lucy is at work on the next',
  async (when) => {
    const place = project({
      features: ['a', 'b'],
      config: {
        checkpoints: 'feature',
        gates: [{ name: 'apart', when, run: '[ "$HARNESS_FEATURE" != a ] || [ ! -e begun.txt ]' }],
      },
      script: {
        async lucy({ feature }, { write, mark, until }) {
          if (feature !== 'b') return;
          write('begun.txt', 'begun\n');
          mark('in-b');
          await until('go');
        },
      },
    });
    await place.expectExit(0, 'code', '--detach');
    await place.reached('in-b');
    await place.expectExit(0, 'approve', '--all');
    await expect.poll(() => place.landed()).toEqual(['a']);

    place.release('go');
    await place.stopped();
    expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'lucy b 1', 'peter b 1']);
    expect(place.read('begun.txt')).toBe('begun\n');
  },
);

test.each(['SIGINT', 'SIGKILL'])('a stop whose sender got %s does not stop the next run', async (signal) => {
  const place = project({ script: { lucy: (_, { mark, until }) => mark('working') ?? until('never') } });
  const run = place.start('code');
  await place.reached('working');
  // A runner that is suspended cannot take the request.
  run.kill('SIGSTOP');
  const stop = place.start('stop');
  const requests = () => readdirSync(place.path('.agent-harness/inbox')).filter((name) => name.endsWith('.json'));
  await expect.poll(requests).toHaveLength(1);
  stop.kill(signal);
  await stop;
  run.kill('SIGKILL');
  await run;

  place.setScript({});
  const { exitCode } = await place.harness('resume');
  expect(place.landed()).toEqual(['a']);
  expect(exitCode).toBe(0);
});
