import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAbridgedBoard } from '../../source/client/abridged-board.ts';
import { identityOf, withLastingKeys } from '../../source/model/identity.ts';
import { EMPTY_STATE } from '../../source/model/state.ts';
import { steered } from '../../source/model/steering.ts';
import { statusJson } from '../../source/reports/status.ts';
import { boardIn, feature, native, sprint } from '../tasks/support.ts';

const done = (id) => feature(id, { status: 'completed' });
const PAST = sprint('s0', [done('old'), { ...done('long'), description: 'x'.repeat(100_000) }]);
const after = (...features) => native(PAST, sprint('s1', features));

function longBoard(name, content, others = {}) {
  const { place, at, read } = boardIn(name, content, others);
  const project = { root: place.root, data: place.path('.agent-harness'), home: join(place.base, 'state') };
  mkdirSync(project.home);
  const abridged = (state = EMPTY_STATE) => readAbridgedBoard(project, at[0], state);
  const ids = (state = EMPTY_STATE) => abridged(state).features.map(({ id }) => id);
  return { place, read, abridged, ids, cache: join(project.home, 'board.cache') };
}

test('it keeps open work, what that waits for and what the state names, and counts the rest', () => {
  const { abridged, ids } = longBoard('features.json', after(done('a'), feature('b', { dependencies: ['a'] })));
  expect([ids(), abridged().finishedLeftOut]).toEqual([['a', 'b'], 2]);
  expect(ids({ ...EMPTY_STATE, flagged: ['s0/old'] })).toEqual(['old', 'a', 'b']);
});

test('an edit of the same length is seen at once, and a garbled cache is not believed', () => {
  const { place, ids, cache } = longBoard('features.json', after(feature('a')));
  expect(ids()).toEqual(['a']);
  place.write({ 'features.json': after(feature('b')) });
  expect(ids()).toEqual(['b']);
  writeFileSync(cache, readFileSync(cache, 'utf8').replace('"id":"b"', '"id":"c"'));
  expect(ids()).toEqual(['b']);
});

test.each([
  ['features.json', after(feature('a', { dependencies: ['archived'] }))],
  ['.taskmaster/tasks/tasks.json', { master: { tasks: PAST.features } }],
  ['tasks.md', `- [x] Old\n  ${'x'.repeat(100_000)}\n- [ ] New\n`],
])('%s is not cached, where another file may change what it means', (name, content) => {
  const { abridged, cache } = longBoard(name, content);
  expect(abridged().finishedLeftOut).toBeTypeOf('number');
  expect(existsSync(cache)).toBe(false);
});

test('the status is that of the whole board, cached or not, through renumbering, drops and attempts', () => {
  const { place, read, abridged } = longBoard('features.json', after());
  const id = fc.constantFrom(...'abcde');
  const entry = fc.record({
    id,
    title: fc.constantFrom('One', 'Two', 'Three', 'Four'),
    status: fc.constantFrom('completed', 'completed', 'pending', 'blocked', 'cancelled'),
    dependencies: fc.array(id, { maxLength: 2 }),
  });
  const entries = fc.array(entry, { minLength: 1, maxLength: 5 });
  const fates = fc.array(fc.constantFrom('none', 'dropped', 'implement', 'blocked'), { minLength: 5, maxLength: 5 });
  const boardWith = (features) => {
    place.write({ 'features.json': after(...features) });
    return read();
  };

  const property = fc.property(entries, entries, fates, (earlier, now, fate) => {
    const state = structuredClone(EMPTY_STATE);
    for (const [index, known] of boardWith(earlier).features.slice(2).map(identityOf).entries()) {
      const stage = fate[index];
      if (stage === 'dropped') state.steering.dropped[known.key] = known;
      else if (stage !== 'none') state.attempts[known.key] = { ...known, stage, board: {} };
    }
    const statusOn = (board) => statusJson(state, steered(withLastingKeys(board, state, []), state.steering), null);
    const whole = statusOn(boardWith(now));
    expect([statusOn(abridged(state)), statusOn(abridged(state))]).toEqual([whole, whole]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
