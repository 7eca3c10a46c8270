import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const TEXT = 'Say Total, not Sum';
const commits = (place) => Number(place.git('rev-list', '--count', 'HEAD')) - 1;
const personas = (place) => place.turns().map(({ persona }) => persona);

test('with no board, a change is two turns and one commit, leaves no file, and can be followed up', async () => {
  const place = project({ features: null, files: { 'a.txt': 'Sum\n' } });
  await place.expectExit(0, 'code', TEXT);
  expect(personas(place)).toEqual(['lucy', 'peter']);
  expect(place.turns()[1].prompt).toContain(TEXT);
  expect(commits(place)).toBe(1);
  expect(place.git('status', '--porcelain')).toBe('');
  const [id] = place.landed();
  expect(place.git('show', '--name-only', '--format=')).toBe(`${id}.txt`);

  await place.expectExit(0, 'revise', '--feature', id, 'In the footer too');
  await place.expectExit(0, 'code');
  expect(commits(place)).toBe(2);
  expect((await place.status()).features).toMatchObject({ total: 2, completed: 2 });
});

test('on a board with open features it builds only the change, in one commit, and resume only its follow-up', async () => {
  const place = project({ features: [{ id: 'a', priority: 'high' }] });
  await place.expectExit(0, 'code', TEXT);
  expect(personas(place)).toEqual(['lucy', 'peter']);
  expect(place.features().map(({ title, status }) => [title, status])).toEqual([
    ['Feature a', 'pending'],
    [TEXT, 'completed'],
  ]);
  expect(commits(place)).toBe(1);
  expect(place.git('status', '--porcelain')).toBe('');

  await place.expectExit(0, 'revise', '--feature', place.landed()[0], 'In the footer too');
  await place.expectExit(0, 'resume');
  expect(place.features().map(({ status }) => status)).toEqual(['pending', 'completed', 'completed']);
  expect(commits(place)).toBe(2);
});

test("it does not wait for the tasks above it in a spec's list, or commit the user's edits to that", async () => {
  const file = 'specs/001-shop/tasks.md';
  const list = '# Tasks\r\n\r\n## Phase 1\r\n\r\n- [ ] T001 Set up\r\n- [ ] T002 Build\r\n';
  const place = project({ features: null, files: { [file]: list } });
  const edited = list.replace('Set up', 'Set it up');
  place.write({ [file]: edited });
  await place.expectExit(0, 'code', TEXT);
  expect(place.calls()).toEqual(['lucy T003 1', 'peter T003 1']);
  expect(place.read(file).startsWith(`${edited}- [x] T003 ${TEXT}\r\n`)).toBe(true);
  expect(place.git('show', `HEAD:${file}`)).not.toContain('Set it up');
});

test('bad input changes nothing', async () => {
  const place = project();
  expect((await place.expectExit(2, 'code', ' ')).stderr).toContain('The change is empty');
  expect((await place.expectExit(2, 'code', TEXT, '--feature', 'a')).stderr).toContain('cannot go with --feature');
  expect((await place.expectExit(2, 'code', 'x'.repeat(20_001))).stderr).toContain('longer than');
  expect(place.git('status', '--porcelain')).toBe('');
});

test('uncommitted work is told of before any turn, and a change that names it is refused', async () => {
  const place = project({ files: { 'src/cart.js': '// Sum\n' } });
  place.write({ 'src/cart.js': '// Sum of all\n' });
  expect((await place.expectExit(2, 'code', 'In cart.js, say Total')).stderr).toContain('changes to src/cart.js');
  expect(place.turns()).toEqual([]);
  expect(place.git('status', '--porcelain')).toContain('src/cart.js');
  expect(place.features().map(({ title }) => title)).not.toContain('In cart.js, say Total');
  expect((await place.expectExit(0, 'code', TEXT)).stderr).toContain('changes to src/cart.js');
});
