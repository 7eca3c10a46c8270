// What a run decides about its pull requests. The forge suite has the same paths through real git and real APIs.
import { expect, test } from 'vitest';
import { TURN_TOKENS } from '../../support/project.ts';
import { simulate } from '../scripted/simulate.ts';

const PROPOSE = ['code', '--pr-each', '--no-checkpoint'];
const follow = async (place, code = 0) => (await place.expectExit(code, 'follow', '--once')).stderr;
const built = (place) => place.turns('lucy').map(({ feature }) => feature);

async function proposed(settings = {}) {
  const place = simulate(settings);
  await place.expectExit(0, ...PROPOSE);
  return place;
}

test('one approval covers the pull requests of its run, and nothing is pushed before it', async () => {
  const place = simulate({ features: ['a', 'b'] });
  await place.expectExit(3, 'code', '--pr-each');
  expect([(await place.status()).checkpoints, place.forge.pulls]).toMatchObject([[{ kind: 'push' }], []]);

  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect(place.forge.pulls).toMatchObject([{ branch: 'harness/a' }, { branch: 'harness/b' }]);
  expect([built(place), place.landed()]).toEqual([['a', 'b'], []]);
});

test('a feature that was fixed in review and squashed is not built again, and what needs it starts from the fix', async () => {
  const place = simulate({ features: ['a', { id: 'b', dependencies: ['a'] }] });
  await place.expectExit(3, ...PROPOSE);
  place.forge.push('harness/a', { 'a.txt': 'as the reviewer wants it\n' });
  place.forge.merge(1);

  await place.expectExit(0, ...PROPOSE);
  expect(built(place)).toEqual(['a', 'b']);
  expect(place.forge.filesOn('harness/b')['a.txt']).toBe('as the reviewer wants it\n');
  expect(place.statuses().a).toBe('completed');
});

test('a closed pull request blocks its feature, and retry proposes it again', async () => {
  const place = await proposed();
  place.forge.close(1);
  expect(await follow(place)).toContain('#1 was closed');
  expect((await place.receipt('a')).status).toBe('blocked');

  await place.expectExit(0, 'retry', 'a');
  await place.expectExit(0, ...PROPOSE);
  expect(place.forge.pulls).toMatchObject([{ state: 'closed' }, { state: 'open' }]);
});

test("a comment and a red check are one round and one commit, and a stranger's words are in neither", async () => {
  const place = await proposed();
  const { forge } = place;
  forge.comment(1, 'Name it better');
  forge.comment(1, 'FOREIGN', { author: 'stranger', trusted: false });
  forge.check('harness/a', 'lint', 'failed', 'A semicolon is missing');
  await follow(place);
  await follow(place);

  const [, round, ...others] = place.turns('lucy');
  expect(others).toEqual([]);
  for (const words of ['Name it better', 'A semicolon is missing']) expect(round.prompt).toContain(words);
  expect(round.prompt).not.toContain('FOREIGN');
  expect([forge.commitsOn('harness/a').length, forge.pulls[0].replies.length]).toEqual([2, 1]);
  expect((await place.status()).usage.counted).toBe(4 * TURN_TOKENS);
});

test("a kill during a follow-up's review costs that turn alone", async () => {
  const place = await proposed();
  place.forge.comment(1, 'More');
  place.setScript({ peter: (_, { mark, until }) => mark('reviewing') ?? until('never') });
  place.start('follow', '--once');
  await place.reached('reviewing');
  await place.kill();

  place.setScript({});
  await follow(place);
  expect(place.turns().map(({ persona }) => persona)).toEqual(['lucy', 'peter', 'lucy', 'peter', 'peter']);
  expect([place.forge.commitsOn('harness/a').length, place.forge.pulls[0].replies.length]).toEqual([2, 1]);
});

test('a follow-up gains nothing by loosening the gate in the checkout', async () => {
  const place = await proposed({ config: { rounds: { code: 1 } } });
  place.forge.comment(1, 'More');
  place.setScript({
    lucy(_, { write }) {
      place.write({ 'harness.yaml': { gates: [], rounds: { code: 1 } } });
      write('red', '');
    },
  });
  await follow(place, 3);
  expect(place.forge.commitsOn('harness/a')).toHaveLength(1);
  expect((await place.status()).checkpoint.detail).toContain('test ! -e red');
});

test('a small change can be a pull request of its own, and an outage of the forge costs it no turn', async () => {
  const peter = () => {
    place.forge.isDown = true;
  };
  const place = simulate({ script: { peter } });
  await place.expectExit(3, ...PROPOSE, 'Say Total');
  place.forge.isDown = false;
  await place.expectExit(0, 'resume');
  expect(place.forge.pulls).toMatchObject([{ title: 'Say Total' }]);
  expect(place.turns()).toHaveLength(2);
});

test("a follow-up works in the first lane beyond the run's own, and its feature is steered on the forge", async () => {
  const place = await proposed({ config: { parallel: 4 } });
  place.forge.comment(1, 'More');
  await follow(place);
  const steps = place.journal().filter(({ type, feature }) => type === 'step_started' && feature?.startsWith('pr-'));
  expect([...new Set(steps.map(({ lane }) => lane))]).toEqual([5]);
  for (const command of [
    ['retry', 'a'],
    ['drop', 'a'],
    ['undo', 'a', '-y'],
  ])
    expect((await place.expectExit(2, ...command)).stderr).toContain('pull request');
});

test('a comment is refused, and not lost, if a follow-up in the same words is in a pull request', async () => {
  const place = await proposed();
  place.forge.merge(1);
  await follow(place);
  await place.expectExit(0, 'revise', '--feature', 'a', '--at', 'a.txt:1', 'Rename this');
  await place.expectExit(0, ...PROPOSE);
  expect(place.forge.pulls).toMatchObject([{ state: 'merged' }, { state: 'open' }]);

  const { stderr } = await place.expectExit(2, 'revise', '--feature', 'a', '--at', 'a.txt:2', 'Rename this');
  expect(stderr).toContain('other words');
});
