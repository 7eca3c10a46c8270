import { expect, test } from 'vitest';
import { hosted } from './support.ts';

/** Each try goes on from where the last was killed. */
async function killAt(place, moments, ...args) {
  for (const moment of moments) {
    const { signal, stderr } = await place.runWith('kill-at.mjs', { KILL_AT: moment }, ...args);
    expect(signal, `${moment}\n${stderr}`).toBe('SIGKILL');
  }
  await place.expectExit(0, ...args);
}

test.for([
  ['gitea', '--pr'],
  ['github', '--pr-each'],
])(
  'on %s with %s, kills leave one pull request, one commit and one reply each',
  { timeout: 900_000 },
  async ([kind, flag]) => {
    const { place, forge } = await hosted(kind);
    await killAt(
      place,
      ['pull_request_proposed', 'pushed', 'sent', 'pull_request_opened'],
      'code',
      flag,
      '--no-checkpoint',
    );
    const [pull, ...others] = await forge.pullRequests();
    const first = await place.tip(pull);
    expect(others).toEqual([]);

    await forge.colleague.comment(pull.number, 'One thing');
    await forge.colleague.review(pull.number, { lines: [{ path: 'a.txt', line: 1, body: 'Another' }] });
    await killAt(
      place,
      ['follow_up_started', 'landing_started', 'pushed', 'sending', 'sent', 'sent', 'sent'],
      'follow',
      '--once',
    );
    expect(place.git('rev-parse', `${await place.tip(pull)}^`)).toBe(first);
    expect(await place.replies(pull)).toHaveLength(2);
    expect((await forge.pullRequests())[0].body.match(/### Then/g)).toHaveLength(1);
    expect(place.turns()).toHaveLength(4);
  },
);

const SWEEP = Array.from({ length: Number(process.env.HARNESS_KILLS ?? 0) }, (_, position) => String(position + 1));

test.for(SWEEP)('a kill at moment %s of opening, and of following, changes nothing', async (moment) => {
  const { place, forge } = await hosted('github');
  const run = async (...args) => {
    await place.runWith('kill-at.mjs', { KILL_AT: moment }, ...args);
    await place.expectExit(0, ...args);
  };
  await run('code', Number(moment) % 2 ? '--pr' : '--pr-each', '--no-checkpoint');
  const [pull, ...others] = await forge.pullRequests();
  const first = await place.tip(pull);
  await forge.colleague.comment(pull.number, 'One thing');
  await run('follow', '--once');
  expect([others, (await place.replies(pull)).length]).toEqual([[], 1]);
  expect(place.git('rev-parse', `${await place.tip(pull)}^`)).toBe(first);
});
