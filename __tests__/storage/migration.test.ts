import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { migrateJournal, replay } from '../../source/engine/replay.ts';
import { EMPTY_STATE } from '../../source/model/state.ts';
import { ReceiptStore } from '../../source/storage/receipt-store.ts';
import { FIXTURES, JOURNAL } from '../support/recorded-run.ts';
import { scratch } from '../support/scratch.ts';

function storedJournal(name) {
  const place = scratch();
  cpSync(join(FIXTURES, name, 'checkout', JOURNAL), place.path(JOURNAL));
  const project = { root: place.root, data: place.path('.agent-harness'), home: place.home };
  const history = () => {
    const from = { state: EMPTY_STATE, receipts: new ReceiptStore(place.path('none'), 0), offset: 0 };
    const { state, receipts } = replay(project, from);
    return { state, receipts: receipts.list().map(({ key }) => receipts.get(key)) };
  };
  const entries = () =>
    place
      .read(JOURNAL)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { place, project, history, entries };
}

test.each(readdirSync(FIXTURES).filter((name) => !name.endsWith('.json')))(
  '%s comes to the same history before and after its migration',
  (name) => {
    const { project, history, entries } = storedJournal(name);
    const [before, count] = [history(), entries().length];
    migrateJournal(project);
    expect(entries().map(({ v }) => v)).toEqual(Array(count).fill(2));
    expect(history()).toEqual(before);
  },
);

test('the moves that version 1 left unsaid are those that its own table made', () => {
  const { project, entries } = storedJournal('version-1');
  migrateJournal(project);
  const stagesOf = (key) => entries().flatMap(({ moves }) => moves?.[key] ?? []);
  expect(stagesOf('sprint-001/s1-feat-001')).toEqual([
    'start',
    'implement',
    'check',
    'implement',
    'check',
    'review',
    'deliver',
    'landed',
  ]);

  const second = storedJournal('second-release-mid-turn');
  migrateJournal(second.project);
  const moves = second.entries().flatMap(({ moves }) => moves?.['sprint-001/a'] ?? []);
  expect(moves).toEqual(['start', 'implement', 'check', 'prove', 'review', 'deliver', 'landed']);
});

test('a replay goes by the recorded move, whatever the table says now', () => {
  const { place, project, history, entries } = storedJournal('second-release-mid-turn');
  migrateJournal(project);
  const last = entries().findLast(({ moves }) => moves);
  expect(last.moves).toEqual({ 'sprint-001/b': 'implement' });
  const underAnotherTable = entries().map((entry) =>
    entry.seq === last.seq ? { ...entry, moves: { 'sprint-001/b': 'split' } } : entry,
  );
  place.write({ [JOURNAL]: underAnotherTable.map((entry) => `${JSON.stringify(entry)}\n`).join('') });
  expect(history().state.attempts['sprint-001/b'].stage).toBe('split');
});
