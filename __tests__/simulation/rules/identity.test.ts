import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { send } from '../../../source/client/send.ts';
import { projectAt } from '../../../source/storage/project.ts';
import { simulate } from '../scripted/simulate.ts';

const list = (...lines) => `${lines.join('\n')}\n`;
const withList = (tasks, script = {}) => simulate({ features: null, files: { 'tasks.md': tasks }, script });

const NUMBERINGS = {
  ids: { idOf: (n) => `T00${n}`, task: (mark, n, title) => `- [${mark}] T00${n} ${title}` },
  numbers: { idOf: String, task: (mark, n, title) => `- [${mark}] ${n}. ${title}\n  - ${n}.1 ${title} works` },
};

test.each(Object.entries(NUMBERINGS))(
  'with %s, a new number during a turn costs no turn, and keeps the messages and the receipts',
  async (_, { idOf: id, task }) => {
    const place = withList(list(task(' ', 1, 'Add jars'), task(' ', 2, 'List jars'), task(' ', 3, 'Sell jars')), {
      async peter(_turn, { mark, until }) {
        if (place.turns('peter').length !== 2) return;
        mark('second');
        await until('go');
      },
    });
    const run = place.start('code');
    await place.reached('second');
    await place.expectExit(0, 'say', '--feature', id(3), 'FOR-SELLING');
    place.write({
      'tasks.md': list(
        task('x', 1, 'Set up'),
        task('x', 2, 'Add jars'),
        task(' ', 3, 'List jars'),
        task(' ', 4, 'Sell jars'),
      ),
    });
    await expect.poll(async () => (await place.receipt(id(2))).title).toBe('Add jars');
    place.release('go');
    expect((await run).exitCode).toBe(0);

    expect(place.turns()).toHaveLength(6);
    expect(place.turns().map(({ prompt }) => prompt.includes('FOR-SELLING'))).toEqual([0, 0, 0, 0, 1, 1].map(Boolean));
    expect(place.read('tasks.md')).not.toMatch(/^- \[ \]/m);
    expect(await place.receipt(id(3))).toMatchObject({ title: 'List jars', verdict: 'verified', attention: [] });
    expect((await place.receipt(id(4))).title).toBe('Sell jars');
  },
);

test('a new task under the old id of a renumbered one is built, and each has its own receipt', async () => {
  const place = withList(list('- [ ] T001 Add jars'));
  await place.expectExit(0, 'code');
  place.write({ 'tasks.md': list('- [ ] T001 Set up', '- [x] T002 Add jars') });
  await place.expectExit(0, 'code');
  expect(place.turns('lucy').map(({ prompt }) => /# Feature (.*)/.exec(prompt)[1])).toEqual([
    'T001: Add jars',
    'T001: Set up',
  ]);
  expect(place.read('tasks.md')).toBe(list('- [x] T001 Set up', '- [x] T002 Add jars'));
  expect((await place.receipt('T001')).title).toBe('Set up');
  expect((await place.receipt('T002')).title).toBe('Add jars');
});

test('an open task is not taken for a finished one with the same words, once that is deleted', async () => {
  const place = withList(list('- [ ] T001 Add jars', '- [ ] T002 Add jars'));
  await place.expectExit(0, 'code', '--once');
  place.write({ 'tasks.md': list('- [ ] T002 Add jars') });
  await place.expectExit(0, 'code');
  expect(place.calls().filter((call) => call.startsWith('lucy'))).toEqual(['lucy T001 1', 'lucy T002 1']);
});

/** Plays `code` with `edit` made to the list during Lucy's second turn. Returns the titles that she was given. */
async function buildWithEdit(before, after) {
  const place = withList(list(...before), {
    lucy() {
      if (place.turns('lucy').length === 2) place.write({ 'tasks.md': list(...after) });
    },
  });
  await place.expectExit(0, 'code');
  expect(place.read('tasks.md')).not.toContain('[ ]');
  return place.turns('lucy').map(({ prompt }) => /# Feature \S+: (.*)/.exec(prompt)[1]);
}

test('nor when the two have no ids, and the first is deleted during its own run', async () => {
  const [twin, other] = ['- [ ] Update docs', '- [ ] List jars'];
  expect(await buildWithEdit([twin, other, twin], [other, twin])).toEqual(['Update docs', 'List jars', 'Update docs']);
});

test('an editor that saves an old copy with new numbers has nothing built twice', async () => {
  const built = await buildWithEdit(
    ['- [ ] 1. Add jars', '- [ ] 2. List jars'],
    ['- [ ] 2. Add jars', '- [ ] 3. List jars', '- [ ] 4. Sell jars'],
  );
  expect(built.filter((title) => title === 'Add jars')).toHaveLength(1);
});

test('a task that nobody has touched can be reworded', async () => {
  const place = withList(list('- [ ] Add jars'));
  const request = { type: 'reword', feature: (await place.status()).next_feature, title: 'Show jars', criteria: [] };
  const answer = await send(projectAt(place.root), request);
  expect(answer).toMatchObject({ ok: true, features: [(await place.status()).next_feature] });
});

async function withRemarksOnSecondTask() {
  const place = withList(list('- [ ] Add jars', '- [ ] List jars'));
  await place.expectExit(0, 'code', '--once');
  const id = (await place.status()).next_feature;
  await place.expectExit(0, 'say', '--feature', id, 'THE-MESSAGE');
  await place.expectExit(0, 'revise', '--feature', id, 'THE-COMMENT');
  return { place, id };
}

test('a task that is reworded through harness keeps its message and its comment', async () => {
  const { place, id } = await withRemarksOnSecondTask();
  const request = { type: 'reword', feature: id, title: 'Show jars', criteria: [] };
  expect(await send(projectAt(place.root), request)).toMatchObject({ ok: true });
  await place.expectExit(0, 'code');
  const { prompt } = place.turns('lucy').at(-1);
  for (const words of ['Show jars', 'THE-MESSAGE', 'THE-COMMENT']) expect(prompt).toContain(words);
  expect(place.read('tasks.md')).toBe(list('- [x] Add jars', '- [x] Show jars'));
  expect((await place.status()).attention).toEqual([]);
});

test('other words on disk are a new feature, and what was said about the old one is named', async () => {
  const { place } = await withRemarksOnSecondTask();
  place.write({ 'tasks.md': list('- [x] Add jars', '- [ ] Show jars') });
  const { stderr } = await place.expectExit(0, 'code');
  const named = /"List jars".*"THE-MESSAGE", "THE-COMMENT"/;
  expect(stderr).toMatch(named);
  expect((await place.status()).attention).toMatchObject([{ text: expect.stringMatching(named) }]);
  expect(place.turns('lucy').at(-1).prompt).not.toMatch(/THE-/);
});

test('the eleventh message pushes out none of the others', async () => {
  const place = simulate();
  const texts = Array.from({ length: 12 }, (_, position) => `MESSAGE-${position}.`);
  for (const text of texts) await place.expectExit(0, 'say', text);
  await place.expectExit(0, 'code');
  expect(place.turns('lucy')[0].prompt.match(/MESSAGE-\d+\./g)).toEqual(texts);
});

test('a split keeps the comment on the feature, and gives its message to the parts', async () => {
  const place = simulate({
    config: { rounds: { code: 1 } },
    script: {
      lucy: ({ feature }, { write }) =>
        void write(feature === 'a' && place.turns().length === 1 ? 'red' : `${feature}.txt`, ''),
    },
  });
  await place.expectExit(0, 'say', '--feature', 'a', 'THE-MESSAGE');
  await place.expectExit(0, 'revise', '--feature', 'a', 'THE-COMMENT');
  await place.expectExit(3, 'code');
  await place.expectExit(0, 'revise', 'split');
  await place.expectExit(0, 'resume');
  const afterSplit = place.turns('lucy').slice(1);
  expect(afterSplit.length).toBeGreaterThan(1);
  for (const { prompt } of afterSplit) expect(prompt).toContain('THE-MESSAGE');
  expect(afterSplit.at(-1).prompt).toContain('THE-COMMENT');
});
// An id or a line that comes back is work to do, unless its code is on the branch and its text is the same.

const story = (title, description = '') => ({
  userStories: [{ id: 'US-001', title, description, acceptanceCriteria: [`${title} works`], passes: false }],
});

test("a new story that takes the open story's id starts afresh", async () => {
  const place = simulate({
    features: null,
    files: { 'prd.json': story('Search') },
    script: {
      async lucy(_, { write, mark, until }) {
        write('search.txt', 'half a search\n');
        mark('working');
        await until('never');
      },
    },
  });
  place.start('code');
  await place.reached('working');
  await place.expectExit(0, 'stop');
  place.write({ 'prd.json': story('Export') });
  place.setScript({});

  await place.expectExit(0, 'resume');
  expect(place.commits().map(({ message }) => message.split('\n')[0])).toEqual(['feat: Export']);
  expect(existsSync(place.path('search.txt'))).toBe(false);
  expect(place.turns('lucy')[1].prompt).not.toContain('cut short');
  expect((await place.receipt('US-001')).title).toBe('Export');
});
