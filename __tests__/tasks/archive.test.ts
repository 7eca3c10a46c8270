import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { archiveSprints, listArchives } from '../../source/tasks/archive-sprints.ts';
import { archivedIds } from '../../source/tasks/read-archives.ts';
import { readBoard } from '../../source/tasks/read-board.ts';
import { BOARDS, boardIn, feature, native, sprint } from './support.ts';

const done = { ...sprint('s1', [feature('a', { status: 'completed' })], 'completed'), name: '../Jars & 罐' };
const open = sprint('s10', [feature('b', { dependencies: ['a'] })]);
const ours = '## Session 1 - 2021-01-01\n**Sprint**: s1 - Jars\n\n';
const progress = `## Sessions\n\n## Session 2 - 2021-01-02\n**Sprint**: s10\n\n${ours}<!-- marker -->\n`;
const project = () => boardIn('features.json', native(done, open), { 'progress.md': progress });

test("a sprint moves with its own progress entries, and its features still meet others' dependencies", () => {
  const board = project();
  const { root } = board.place;
  const [folder] = archiveSprints(...board.at, ['s1']);
  expect(folder).toMatch(/\/\.agent-harness\/archived\/s1_jars_罐_\d{8}_\d{6}$/);
  expect(JSON.parse(readFileSync(join(folder, 'features.json'), 'utf8'))).toEqual({
    project: { name: 'Pantry' },
    archived_sprint: done,
    metadata: { archived_at: expect.any(String), original_sprint_id: 's1' },
  });
  expect(readFileSync(join(folder, 'progress.md'), 'utf8')).toContain(ours.trim());
  expect(board.place.read('progress.md')).toBe(progress.replace(ours, ''));
  expect(board.text()).toBe(`${JSON.stringify(native(open), null, 2)}\n`);
  expect(board.problems()).toEqual([]);
  expect(archivedIds(root)).toEqual(['a']);
  expect(listArchives(root)).toMatchObject([{ folder, sprint: 's1', name: done.name, features: 1 }]);
  expect(readBoard(join(folder, 'features.json'), root)).toMatchObject({
    format: 'archive',
    features: [{ held: true }],
  });
});

test.each([[{}], [{ 'progress.md': progress }]])('an archiving that was cut short is finished (%#)', (unwritten) => {
  const board = project();
  const [folder] = archiveSprints(...board.at, ['s1']);
  const kept = readFileSync(join(folder, 'progress.md'), 'utf8');
  board.place.write({ 'features.json': native(done, open), ...unwritten });
  expect(archiveSprints(...board.at, ['s1'])).toEqual([folder]);
  expect(readFileSync(join(folder, 'progress.md'), 'utf8')).toBe(kept);
});

test('every sprint can go, and an id stays inside the archive', () => {
  const board = boardIn('features.json', native(done, sprint('../../up', [])));
  const folders = archiveSprints(...board.at, ['../../up', 's1']);
  expect(new Set(folders.map(dirname))).toEqual(new Set([board.place.path('.agent-harness/archived')]));
  expect(board.json().sprints).toEqual([]);
});

test('other formats and unknown sprints are refused before anything moves', () => {
  expect(() => archiveSprints(...boardIn('prd.json', BOARDS.ralph.text).at, ['prd'])).toThrow(/native features.json/);
  const board = project();
  expect(() => archiveSprints(...board.at, ['s1', 's2'])).toThrow(/no sprint s2/);
  expect(listArchives(board.place.root)).toEqual([]);
});
