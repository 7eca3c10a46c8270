import { expect, test } from 'vitest';
import { postRequest } from '../../../source/storage/inbox.ts';
import { projectAt } from '../../../source/storage/project.ts';
import { readBoard } from '../../../source/tasks/read-board.ts';
import { isAlive } from '../../support/processes.ts';
import { simulate } from '../scripted/simulate.ts';

const heldOnA = async ({ feature, read_only }, { mark, until }) => {
  if (read_only) return { outcome: 'done', summary: 'Not yet.' };
  if (feature !== 'a') return;
  mark('in-a');
  await until('go');
};
const commentsOf = async (place, id) => (await place.receipt(id)).model.comments;

test('comments reach Lucy on a feature at work and on a pending one, through a kill, and Peter closes them', async () => {
  const place = simulate({ features: ['a', 'b'], script: { lucy: heldOnA } });
  await place.expectExit(0, 'revise', '--feature', 'b', 'Use tabs');
  place.start('code');
  await place.reached('in-a');
  await place.expectExit(0, 'revise', '--feature', 'a', '--at', './a.txt:1', 'Name the round');
  expect(isAlive(place.turns()[0].pid)).toBe(true);
  await place.kill();
  place.setScript({
    peter: ({ feature, round }, { allMet }) => ({
      criteria: allMet,
      findings: feature === 'b' && round === 1 ? [{ severity: 'major', title: 'Still spaces' }] : [],
    }),
  });
  await place.expectExit(0, 'resume');
  const told = (text) => place.turns().flatMap(({ persona, prompt }) => (prompt.includes(text) ? persona : []));
  expect(told('a.txt:1: Name the round')).toEqual(['lucy', 'peter']);
  expect(told('Use tabs')).toEqual(['lucy', 'peter', 'lucy', 'peter']);
  expect(await commentsOf(place, 'b')).toEqual([{ text: 'Use tabs', at: null, closed_in_round: 2 }]);
});

test("a comment during Lucy's turn or Peter's gets a round of its own, whatever the limit", async () => {
  const peter = async ({ round }, { mark, until }) => {
    if (round !== 2) return;
    mark('reviewing');
    await until('never');
  };
  const place = simulate({ script: { lucy: heldOnA, peter } });
  const run = place.start('code', '--max-rounds', '1');
  await place.reached('in-a');
  await place.expectExit(0, 'revise', '--feature', 'a', 'First');
  place.release('go');
  await place.reached('reviewing');
  await place.expectExit(0, 'revise', '--feature', 'a', 'Second');
  expect((await run).exitCode).toBe(0);
  expect(place.calls()).toEqual(['lucy a 1', 'lucy a 2', 'peter a 2', 'lucy a 3', 'peter a 3']);
  expect((await commentsOf(place, 'a')).map((comment) => comment.closed_in_round)).toEqual([3, 3]);
});

test('a comment takes a feature back from its approval, and opens a blocked one', async () => {
  const lucy = ({ feature, round }) => (feature === 'b' && round === 1 ? { outcome: 'blocked' } : undefined);
  const place = simulate({ features: ['a', 'b'], config: { checkpoints: 'feature' }, script: { lucy } });
  await place.expectExit(3, 'code');
  await place.expectExit(0, 'revise', '--feature', 'a', 'Shorter');
  expect((await place.expectExit(0, 'revise', '--feature', 'b', 'Use the stub')).stderr).toContain('b is open again');
  expect((await place.status()).checkpoints).toEqual([]);
  await place.expectExit(0, 'resume', '--no-checkpoint');
  expect(place.calls().slice(3).sort()).toEqual(['lucy a 2', 'lucy b 2', 'peter a 2', 'peter b 2']);
  expect(place.turns('lucy').findLast(({ feature }) => feature === 'b').prompt).toContain('Use the stub');
});

test('a comment that Peter has not closed outlasts a reset', async () => {
  const place = simulate({ script: { lucy: () => ({ outcome: 'blocked' }) } });
  await place.expectExit(0, 'revise', '--feature', 'a', 'Use tabs');
  await place.harness('code');
  expect(place.turns('lucy')[0].prompt).toContain('Use tabs');
  await place.expectExit(0, 'reset', '--to', 'code', '-y');
  place.setScript({});
  await place.expectExit(0, 'resume');
  expect(place.turns('lucy').at(-1).prompt).toContain('Use tabs');
  expect(await commentsOf(place, 'a')).toMatchObject([{ text: 'Use tabs', closed_in_round: 1 }]);
});

test('drop stops the work, frees what depended on it, and retry brings it back with its work', async () => {
  const place = simulate({ features: ['a', { id: 'b', dependencies: ['a'] }], script: { lucy: heldOnA } });
  const run = place.start('code');
  await place.reached('in-a');
  expect((await place.expectExit(0, 'drop', 'a')).stderr).toContain('b depended on it');
  expect((await run).exitCode).toBe(0);
  expect(isAlive(place.turns()[0].pid)).toBe(false);
  expect(place.statuses()).toEqual({ a: 'pending', b: 'completed' });
  expect((await place.status()).features).toMatchObject({ pending: 0, completed: 1, cancelled: 1 });
  expect((await place.expectExit(2, 'drop', 'b')).stderr).toContain('harness undo b');

  place.release('go');
  await place.expectExit(0, 'retry', 'a');
  await place.expectExit(0, 'resume');
  expect(place.landed()).toEqual(['b', 'a']);
});

test('once the last blocked feature is dropped, status says how to reach the test phase', async () => {
  const lucy = ({ feature }) => (feature === 'b' ? { outcome: 'blocked' } : undefined);
  const place = simulate({ features: ['a', 'b'], script: { lucy } });
  await place.expectExit(3, 'run', '--no-checkpoint');
  await place.expectExit(0, 'drop', 'b');
  expect((await place.status()).next_action).toBe('harness resume');
  await place.expectExit(0, 'resume');
  expect(place.calls().at(-1)).toBe('amy 1');
});

test("drop uses the board's own word where it has one, and keeps a list's order where it has none", async () => {
  const tasks = [1, 2].map((id) => ({ id, title: `Task ${id}`, status: 'pending', dependencies: id === 2 ? [1] : [] }));
  const file = '.taskmaster/tasks/tasks.json';
  const master = simulate({ features: null, files: { [file]: { master: { tasks } } } });
  const original = master.read(file);
  await master.expectExit(0, 'drop', '1');
  expect(master.read(file)).toBe(original.replace('pending', 'cancelled'));
  expect((await master.status()).next_feature).toBe('2');
  await master.expectExit(0, 'retry', '1');
  expect(master.read(file)).toBe(original);

  const list = '- [ ] T001 One\n- [ ] T002 Two\n- [ ] T003 Three\n';
  const place = simulate({
    features: null,
    files: { 'tasks.md': list },
    script: { lucy: () => ({ outcome: 'blocked' }) },
  });
  await place.expectExit(0, 'drop', 'T002');
  await place.expectExit(3, 'code');
  expect(place.calls()).toEqual(['lucy T001 1']);
  expect(place.read('tasks.md')).toBe(list);
});

test('bad input is refused, and so is all of it from inside a turn', async () => {
  const place = simulate();
  const refusal = async (...args) => (await place.expectExit(2, ...args)).stderr;
  expect(await refusal('drop', 'z')).toContain('no feature z');
  expect(await refusal('ask', 'z', 'Why?')).toContain('no feature z');
  expect(await refusal('ask', 'a', '')).toContain('The question is empty');
  expect(await refusal('revise', '--feature', 'a', ' ')).toContain('The comment is empty');
  expect(await refusal('revise', '--feature', 'a', '--at', 'a.txt:0', 'No')).toContain('a file and a line');
  expect(await refusal('revise', '--feature', 'a', '--at', '../a.txt:1', 'No')).toContain('not a file in the project');
  expect(await refusal('revise', '--at', 'a.txt:1', 'No')).toContain('--at needs --feature');
  place.env.HARNESS_PERSONA = 'lucy';
  for (const args of [
    ['drop', 'a'],
    ['ask', 'a', 'Why?'],
    ['revise', '--feature', 'a', 'No'],
    ['code', 'Do it'],
  ])
    expect(await refusal(...args)).toContain("inside an agent's turn");
  expect([place.journal(), place.turns()]).toEqual([[], []]);
});

test('during a run, pending features can be moved and reworded', async () => {
  const files = { 'tasks.md': '- [ ] One\n- [ ] Two\n- [ ] Three\n' };
  const lucy = async (_turn, { mark, until }) => {
    mark('begun');
    await until('go');
  };
  const place = simulate({ features: null, files, script: { lucy } });
  const send = (request) => postRequest(projectAt(place.root), request);
  const [one, two, three] = readBoard(place.path('tasks.md'), place.root).features.map(({ id }) => id);
  const run = place.start('code');
  await place.reached('begun');

  await place.expectExit(0, 'revise', '--feature', two, 'Use tabs');
  expect(await send({ type: 'move', feature: three, direction: 'up' })).toMatchObject({ ok: true });
  expect((await send({ type: 'move', feature: three, direction: 'up' })).message).toContain('which is in progress');
  expect(await send({ type: 'move', feature: one, direction: 'down' })).toMatchObject({ ok: false });
  expect(await send({ type: 'reword', feature: two, title: 'Dos', criteria: ['Spanish'] })).toMatchObject({ ok: true });
  place.release('go');
  expect((await run).exitCode).toBe(0);
  expect(place.read('tasks.md')).toBe('- [x] One\n- [x] Three\n- [x] Dos\n  - Spanish\n');
  expect(place.turns('lucy')[2].prompt).toMatch(/Dos.*Spanish.*Use tabs/s);
});
