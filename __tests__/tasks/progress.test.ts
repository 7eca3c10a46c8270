import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addProgress, createProgress, recentProgress } from '../../source/tasks/progress.ts';
import { parseProgress } from '../../source/tasks/progress-entries.ts';
import { today } from '../../source/text/quantities.ts';
import { scratch } from '../support/scratch.ts';
import { BOARDS, boardIn } from './support.ts';

const empty = { work: [], tests: [], issues: [], decisions: [], next: [] };
const note = (more) => ({ agent: 'Lucy', sprint: 's1', feature: null, ...empty, ...more });
const entry = (n, date) => `## Session ${n} - ${date}\n**Agent**: Lucy\n**Sprint**: s1`;
const MARKER = '<!-- add entries here -->';
const TEMPLATE = '## Session Template\n\n```\n## Session 99 - 2020-01-01\n```\n\n';

test('entries are numbered, newest first, and the newest is not repeated', () => {
  const place = scratch();
  addProgress(place.root, note());
  const second = note({ feature: 'a', work: ['Jars\nare listed'], next: ['Labels', ' '] });
  addProgress(place.root, second);
  addProgress(place.root, second);
  createProgress(place.root);
  expect(place.read('progress.md').split('## Sessions\n\n')[1]).toBe(
    `${entry(2, today())}\n**Feature**: a\n\n### Work Completed\n- Jars are listed\n\n### Next Steps\n- Labels\n\n` +
      `${entry(1, today())}\n`,
  );
});

test.each([
  `${TEMPLATE}## Sessions\n\n@${MARKER}\n\n${entry(4, '2021-01-01')}\n`,
  `${TEMPLATE}## Sessions\n\n@${entry(4, '2021-01-01')}\n\n${MARKER}\n`,
  `## Sessions\n\nRead these first.\n\n@${entry(4, '2021-01-01')}\n`,
  `\uFEFF# Log\r\n\r\n@${entry(4, '2021-01-01').replaceAll('\n', '\r\n')}`,
])('a new entry goes on top and changes nothing else (%#)', (layout) => {
  const place = scratch({ 'progress.md': layout.replace('@', '') });
  addProgress(place.root, note({ feature: 'a' }));
  const added = `${entry(5, today())}\n**Feature**: a\n\n`.replaceAll('\n', layout.includes('\r') ? '\r\n' : '\n');
  expect(place.read('progress.md')).toBe(layout.replace('@', added));
});

test.each(['\n', '\r\n', '\r'])('an entry ends before the rule that follows it, with %j line ends', (eol) => {
  const texts = [entry(2, '2021-01-02'), entry(1, '2021-01-01')];
  const { entries } = parseProgress(texts.join('\n\n---\n\n').replaceAll('\n', eol));
  expect(entries.map(({ text }) => text.replaceAll(eol, '\n'))).toEqual(texts);
});

test('recent notes are the newest whole entries, wherever they stand', () => {
  const [old, middle, newest] = [entry(1, '2021-01-01'), entry(2, '2021-01-02'), entry(3, '2021-01-02')];
  const place = scratch({ 'progress.md': `${TEMPLATE}${old}\n\n## Sessions\n${middle}\n\n---\n${MARKER}\n${newest}` });
  expect(recentProgress(place.root, null, 130)).toBe(`${newest}\n\n${middle}`);
  expect(recentProgress(place.root, null, 11)).toBe('## Session…');
});

test('a 2 MB log gives no more than a small one', () => {
  const entries = Array.from({ length: 35_000 }, (_, n) => entry(35_000 - n, '2021-01-01'));
  const recent = recentProgress(scratch({ 'progress.md': entries.join('\n\n') }).root, null);
  expect(recent).toBe(entries.slice(0, 24).join('\n\n'));
});

test('beside a Ralph board, recent notes are the tail of progress.txt', () => {
  const board = boardIn(BOARDS.ralph.name, BOARDS.ralph.text, {
    'scripts/ralph/progress.txt': 'first\nsecond\nthird\n',
  });
  expect(recentProgress(board.place.root, board.read(), 14)).toBe('second\nthird');
});

test('notes that cannot be read give the reason', () => {
  expect(recentProgress(scratch().root, null)).toBe('');
  expect(recentProgress(scratch({ 'progress.md': Buffer.from([0xff]) }).root, null)).toMatch(/not UTF-8/);
});

test('whatever the file and the agent say, one entry is added and the others stay', () => {
  const marks = ['\n', '\n', '\n', '\r\n', '```', '~~~', '<!--', '-->', '---', '# ', '## ', ' ', '\u2028', 'word'];
  const piece = fc.constantFrom(...marks, '## Sessions', '## Session 7 - 2021-01-01', '**Agent**: x');
  const words = fc.array(piece, { maxLength: 25, size: 'max' }).map((chosen) => chosen.join(''));
  const place = scratch();
  const entriesIn = () => parseProgress(place.read('progress.md')).entries.map(({ text }) => text);
  const property = fc.property(words, words, (file, said) => {
    place.write({ 'progress.md': file });
    const before = entriesIn();
    const added = note({ agent: 'Fuzz', feature: said, work: [said] });
    addProgress(place.root, added);
    addProgress(place.root, added);
    expect(entriesIn().filter((text) => !text.includes('Fuzz'))).toEqual(before);
    expect(entriesIn()).toHaveLength(before.length + 1);
    expect(recentProgress(place.root, null, 80)).toContain('Fuzz');
  });
  fc.assert(property, { seed: 3, numRuns: Number(process.env.HARNESS_FUZZ_RUNS ?? 300) });
});
