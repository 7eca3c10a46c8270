import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { diffLines } from 'diff';
import { expect, test } from 'vitest';
import { setStatus } from '../../source/tasks/edit-board.ts';
import { addProgress, recentProgress } from '../../source/tasks/progress.ts';
import { scratch } from '../support/scratch.ts';
import { skipUnless } from '../support/tools.ts';
import { boardIn } from './support.ts';

const samples = process.env.HARNESS_SAMPLES;
const sample = (file) => readFileSync(join(samples, 'boards', file), 'utf8');

function changedLines(before, after) {
  const parts = diffLines(before, after);
  const lines = (side) => parts.filter((part) => part[side]).flatMap(({ value }) => value.trimEnd().split('\n'));
  return { removed: lines('removed'), added: lines('added') };
}

function checkBoard(file, total, done) {
  const board = boardIn(basename(file), sample(file));
  const statuses = board.column('status');
  expect([statuses.length, statuses.filter((status) => status === 'completed').length], file).toEqual([total, done]);
  if (total === 0) return;

  const index = Math.max(0, statuses.indexOf('pending'));
  const key = board.column('key')[index];
  setStatus(...board.at, key, 'pending');
  const [before, sprintsBefore] = [board.text(), board.read().sprints];
  setStatus(...board.at, key, 'completed');
  expect(board.column('status'), file).toEqual(statuses.with(index, 'completed'));

  const { sprints } = board.read();
  const followed = /^features-json/.test(file) && sprints.some(({ status }, at) => status !== sprintsBefore[at].status);
  const { removed, added } = changedLines(before, board.text());
  const withoutValue = (line) => line.replace(/(?<="(status|passes)": )[^,]+|\[[ xX]\]/, '');
  const task = /^taskmaster/.test(file) && Object.values(JSON.parse(before)).flatMap(({ tasks }) => tasks)[index];
  const subtasks = (task?.subtasks ?? []).filter(({ status }) => status !== 'done');
  expect(added, file).toHaveLength(1 + Number(followed) + subtasks.length);
  expect(added.map(withoutValue), file).toEqual(removed.map(withoutValue));
}

function checkProgress(file) {
  const { root, read } = scratch({ 'progress.md': sample(file) });
  addProgress(root, {
    agent: 'Lucy',
    sprint: 's',
    feature: 'f',
    work: [],
    tests: [],
    issues: [],
    decisions: [],
    next: [],
  });
  expect(changedLines(sample(file), read('progress.md')).removed, file).toEqual([]);
  expect(recentProgress(root, null), file).toMatch(/^## Session \d+ - .+\n\*\*Agent\*\*: Lucy/);
}

test('real files open with the right counts, and an edit changes only its own value', () => {
  skipUnless(samples, 'HARNESS_SAMPLES is not set');
  const rows = sample('SOURCES.tsv').trim().split('\n').slice(1);
  expect(rows.length).toBeGreaterThan(0);
  for (const [file, , , , total, done] of rows.map((row) => row.split('\t'))) {
    if (total) checkBoard(file, Number(total), Number(done));
    else checkProgress(file);
  }
});
