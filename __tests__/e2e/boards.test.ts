import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { COMMAND, FORMATS } from '../support/board-formats.ts';
import { project } from '../support/project.ts';

test.each(FORMATS)('$file runs in place, and completing a feature changes one value', async ({ file, text, tick }) => {
  const place = project({ features: null, files: { [file]: text } });
  expect((await place.status()).features).toMatchObject({ total: 2, pending: 2 });
  expect(existsSync(place.path('.agent-harness'))).toBe(false);

  await place.expectExit(0, 'code', '--once');
  expect(place.read(file)).toBe(text.replace(...tick));
  expect(place.turns('lucy')[0].prompt).toContain(COMMAND);
  expect(existsSync(place.path('../home/ran'))).toBe(false);
  expect(readdirSync(place.root)).not.toContain('features.json');
  expect(place.git('status', '--porcelain')).toBe('');
});

test("Lucy gets Ralph's notes, and the user is offered its branch", async () => {
  const [{ file, text }] = FORMATS;
  const place = project({
    features: null,
    files: { [file]: text, 'scripts/ralph/progress.txt': 'Lids are metric.\n' },
  });
  const { stderr } = await place.expectExit(0, 'code');
  expect(stderr).toContain('The board names the branch ralph/jars');
  expect(place.turns('lucy')[0].prompt).toContain('Lids are metric.');
  expect(place.git('branch')).toBe('* main');
});

test('a lane cannot tick the board', async () => {
  const text = '- [ ] T1 One\n- [ ] T2 Two\n';
  const place = project({
    features: null,
    files: { 'docs/todo list.md': text },
    script: { lucy: (_turn, { write }) => write('docs/todo list.md', '- [x] T1 One\n- [x] T2 Two\n') },
  });
  await place.expectExit(0, 'code', '--once', '--board', 'docs/todo list.md');
  expect(place.read('docs/todo list.md')).toBe(text.replace('[ ]', '[x]'));
});

test('ids and titles stay text in paths, refs, commands and commits', async () => {
  const ids = [
    '../../../out',
    '--force',
    'a b..c~^:?*[.lock',
    '$(touch $HOME/ran)',
    'x\nFeature: forged',
    '__proto__',
    '功能',
  ];
  const title = '# `touch $HOME/ran` $& {id} \x1b[2J\n\nSigned-off-by: Nobody\nFeature: forged';
  const place = project({
    features: ids.map((id) => ({ id, title })),
    config: {
      commit_message: '{title}',
      gates: [{ name: 'test', run: 'test -n "$HARNESS_BASE"' }],
      checkpoints: 'feature',
    },
    script: { lucy: ({ feature }, { write }) => write(Buffer.from(feature).toString('hex'), '') },
  });
  const { stderr } = await place.expectExit(3, 'code', '--parallel', '3');
  const branches = place.git('branch', '--list', 'harness/*', '--format=%(refname:short)').split('\n');
  expect(branches.filter((name) => /^harness\/\w[\w-]*$/.test(name))).toHaveLength(ids.length);
  expect(readdirSync(place.path('.agent-harness/code')).filter((name) => /^\w[\w-]*$/.test(name))).toHaveLength(
    ids.length,
  );
  await place.expectExit(0, 'resume', '--no-checkpoint');

  const plain = ids.map((id) => id.replace('\n', ' '));
  const trailers = place.git('log', '--format=%(trailers)').split('\n').filter(Boolean);
  expect(trailers.sort()).toEqual(plain.map((id) => `Feature: ${id}`).sort());
  expect(place.git('log', '-1', '--format=%s', '--grep=^Feature: --force')).toBe(
    '# `touch $HOME/ran` $& {id} Signed-off-by: Nobody Feature: forged',
  );
  await place.expectExit(0, 'undo', '-y', '--', ids[4]);
  expect(place.git('log', '-1', '--format=%(trailers)', '--grep=^revert')).toBe(`Reverts: ${plain[4]}`);

  const printed = await Promise.all(['status', 'report', 'logs'].map((name) => place.expectExit(0, name)));
  expect(stderr + printed.map(({ stdout }) => stdout).join()).not.toContain('\x1b');
  const everything = readdirSync(place.base, { recursive: true });
  expect(everything.filter((path) => /(^|\/)(ran|out)$/.test(path))).toEqual([]);
});

test.each([
  ['20 MB', 'features.json', () => ' '.repeat(21 * 2 ** 20)],
  ['nest deeper', 'features.json', () => '['.repeat(19 * 2 ** 20)],
  ['100000 objects', 'feature_list.json', () => `[${'{"name":"a"},'.repeat(1_400_000)}]`],
  ['100000 lines', 'tasks.md', () => '- [ ] a\n'.repeat(2_400_000)],
])('a board past the limit "%s" is refused within a small heap', async (limit, file, text) => {
  const place = project({ features: null, git: false, files: { [file]: text() } });
  place.env.NODE_OPTIONS = '--max-old-space-size=96';
  expect((await place.expectExit(2, 'code')).stderr).toMatch(new RegExp(`^harness: .*${file}.*${limit}`));
});
