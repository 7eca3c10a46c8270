// An id or a line that comes back is work to do, unless its code is on the branch and its text is the same.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { built, checklistProject, commitOf, present } from '../support/busy-project.ts';
import { boardOf, project } from '../support/project.ts';

const story = (title, description = '') => ({
  userStories: [{ id: 'US-001', title, description, acceptanceCriteria: [`${title} works`], passes: false }],
});

test.each([
  ['line', 'tasks.md', '# May\n\n- [ ] Update the docs\n', '# June\n\n- [ ] Update the docs\n', true],
  ['id and title', 'prd.json', story('Search', 'Of jars'), story('Search', 'Of labels'), false],
  ['id', 'tasks.md', '- [ ] T1 Add search\n', '- [ ] T1 Add export\n', true],
])(
  'an entry with the same %s as one of the finished list before it runs',
  async (_name, file, first, next, isCommitted) => {
    const place = project({
      features: null,
      files: { [file]: first },
      script: { lucy: (_, { write }) => write(`work-${process.pid}.txt`, '') },
    });
    await place.expectExit(0, 'code');
    place.write({ [file]: next });
    if (isCommitted) place.commit('Write the next list');

    await place.expectExit(0, 'code');
    expect(place.turns('lucy').map(({ pid }) => existsSync(place.path(`work-${pid}.txt`)))).toEqual([true, true]);
    expect(place.read(file)).toMatch(/\[x\]|"passes": true/);
  },
);

test('a feature that is reverted and set to pending runs again', async () => {
  const place = project();
  await place.expectExit(0, 'code');
  place.git('revert', '--no-edit', '--strategy-option=theirs', commitOf(place, 'a'));
  place.write({ 'features.json': boardOf(['a']) });

  await place.expectExit(0, 'code');
  expect(built(place)).toEqual(['a', 'a']);
  expect(present(place, ['a'])).toEqual(['a']);
  expect(place.statuses()).toEqual({ a: 'completed' });
});

test('a revert takes the tick with it, so the feature runs again before its dependant', async () => {
  const place = checklistProject();
  await place.expectExit(0, 'code', '--once');
  place.git('revert', '--no-edit', commitOf(place, 'T1'));

  await place.expectExit(0, 'code');
  expect(built(place)).toEqual(['T1', 'T1', 'T2']);
  expect(present(place)).toEqual(['T1', 'T2']);
});
