import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

const gatesOf = async (place, id) => (await place.receipt(id)).measured.gates.map(({ run }) => run);

test('a fallback takes the place of its gate, and must pass', async () => {
  const gates = [{ name: 'test', run: 'just test', optional: true, fallback: 'test ! -e red' }];
  const place = simulate({ config: { gates }, files: { red: '' }, script: { lucy: (_, { sh }) => void sh('rm red') } });
  await place.expectExit(3, 'code');
  expect(place.turns()).toEqual([]);
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect(await gatesOf(place, 'a')).toEqual(['test ! -e red']);
});

test('a gate that a feature brings is tried before it judges the next one', async () => {
  const place = simulate({
    features: ['a', 'b'],
    config: null,
    files: { 'package.json': { scripts: { test: 'node --test' } } },
    script: { lucy: (_, { write }) => write('.pre-commit-config.yaml', 'repos: []\n') },
  });
  const { stderr } = await place.expectExit(0, 'code');
  expect(stderr).toMatch(/Gate pre-commit .* is left out/);
  expect(place.landed()).toEqual(['a', 'b']);
  expect(place.turns('lucy')).toHaveLength(2);
});

test('the test phase alone leaves a red one out too', async () => {
  const place = simulate();
  await place.expectExit(0, 'code');
  place.write({ 'harness.yaml': { gates: [{ name: 'lint', run: 'exit 1', optional: true }] } });
  place.commit();
  const { stderr } = await place.expectExit(0, 'test');
  expect(stderr).toMatch(/Gate lint .* is left out/);
  expect(place.turns('lucy')).toHaveLength(1);
});
