import { appendFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

const JOURNAL = '.agent-harness/journal.jsonl';

const heldOnB = async ({ feature }, { write, mark, until }) => {
  if (feature !== 'b') return;
  write('begun.txt', 'begun\n');
  mark('in-b');
  await until('go');
};

async function midRun() {
  const place = simulate({ features: ['a', 'b'], script: { lucy: heldOnB } });
  place.start('code');
  await place.reached('in-b');
  return place;
}

async function crashed() {
  const place = await midRun();
  await place.kill();
  place.setScript({});
  return place;
}

async function expectWholeAfterResume(place) {
  await place.expectExit(0, 'resume');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'lucy b 1', 'lucy b 1', 'peter b 1']);
  expect(place.landed()).toEqual(['a', 'b']);
  expect(place.read('begun.txt')).toBe('begun\n');
}

test.each([
  ['half a line', '{"v":2,"seq":99,"at":1,"type":"turn_rep'],
  ['the zeros that a power cut leaves', '\0'.repeat(5000)],
])('a journal that ends in %s is read up to there', async (_, tail) => {
  const place = await crashed();
  appendFileSync(place.path(JOURNAL), tail);
  expect((await place.status()).features.completed).toBe(1);
  await expectWholeAfterResume(place);
  expect(place.journal().every(({ seq }, index) => seq === index + 1)).toBe(true);
});

test('a journal damaged in the middle is refused by line, and left as it is', async () => {
  const place = await crashed();
  const damaged = place.read(JOURNAL).split('\n').toSpliced(4, 1, '{"v":2,').join('\n');
  place.write({ [JOURNAL]: damaged });
  rmSync(place.path('.agent-harness/state.json'), { force: true });
  expect((await place.expectExit(2, 'resume')).stderr).toMatch(/journal.jsonl:5.*damaged/);
  expect(place.read(JOURNAL)).toBe(damaged);
});

test.each([
  ['deleted', null],
  ['emptied', () => ''],
  ['cut short', (text) => text.slice(0, 200)],
  ['altered', (text) => text.replaceAll('"landed"', '"queued"')],
])('a state.json that is %s costs nothing', async (_, change) => {
  const place = await midRun();
  await place.expectExit(0, 'stop');
  place.setScript({});
  const before = await place.status();
  if (change) place.write({ '.agent-harness/state.json': change(place.read('.agent-harness/state.json')) });
  else rmSync(place.path('.agent-harness/state.json'));
  expect(await place.status()).toEqual(before);
  await expectWholeAfterResume(place);
});
