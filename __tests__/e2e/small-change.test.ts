import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const TEXT = 'Say Total, not Sum';
const heldOnA = async ({ feature }, { mark, until }) => {
  if (feature !== 'a') return;
  mark('in-a');
  await until('go');
};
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

test('a live run takes the change up next, even one that is limited to another feature', async () => {
  const place = project({ features: ['a', 'b'], script: { lucy: heldOnA } });
  const run = place.start('code', '--feature', 'a');
  await place.reached('in-a');
  expect((await place.expectExit(0, 'code', TEXT)).stderr).toContain('The live run takes it up');
  place.release('go');
  expect((await run).exitCode).toBe(0);
  expect(place.features().map(({ status }) => status)).toEqual(['completed', 'pending', 'completed']);
});

test('a saved run stands aside, through a kill, and comes back with its checkpoint and its spend', async () => {
  const place = project({ features: ['a'] });
  await place.expectExit(3, 'run');
  const before = await place.status();
  expect(before.checkpoint.kind).toBe('phase');

  place.setScript({
    async peter(_turn, { mark, until }) {
      mark('reviewing');
      await until('go');
    },
  });
  const change = place.start('code', TEXT);
  await place.reached('reviewing');
  change.kill('SIGKILL');
  expect((await change).stderr).toContain('The saved run stands aside');
  place.release('go');
  await place.expectExit(0, 'resume');
  expect(place.features().map(({ status }) => status)).toEqual(['completed', 'completed']);
  expect(place.turns('lucy')).toHaveLength(2);
  expect(await place.status()).toMatchObject({ checkpoint: before.checkpoint, usage: before.usage });

  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect(place.turns('amy')).toHaveLength(1);
});

test('a change that is blocked exits 3 and says how to go on, though other features are open', async () => {
  const place = project({ script: { lucy: () => ({ outcome: 'blocked', summary: 'No such word' }) } });
  expect((await place.expectExit(3, 'code', TEXT)).stderr).toContain('Next: harness retry s1-feat-001');
});

test('bad input changes nothing', async () => {
  const place = project();
  expect((await place.expectExit(2, 'code', ' ')).stderr).toContain('The change is empty');
  expect((await place.expectExit(2, 'code', TEXT, '--feature', 'a')).stderr).toContain('cannot go with --feature');
  expect((await place.expectExit(2, 'code', 'x'.repeat(20_001))).stderr).toContain('longer than');
  expect(place.git('status', '--porcelain')).toBe('');
});
