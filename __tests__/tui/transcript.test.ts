import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { textOf } from '../../source/tui/text/line.ts';
import { scrollBy, TOP, visibleRows } from '../../source/tui/transcript/scroll.ts';
import { scratch } from '../support/scratch.ts';

const stored = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');
const text = (words) => ({ type: 'text', text: words });

function transcriptOf(lines, look = {}, actor = 'lucy') {
  const file = scratch({ 'turn.jsonl': stored(lines) }).path('turn.jsonl');
  const files = [{ file, step: 1, actor, round: 1, subject: '' }];
  return { file, files, width: 60, expanded: false, isRunning: () => true, idOf: () => undefined, ...look };
}
const shown = (transcript, top = null, height = 10) =>
  visibleRows(transcript, top, height).map(({ line }) => textOf(line).trim());

test('pieces join into lines across pages, and each line is shown once', () => {
  const lines = Array.from({ length: 5000 }, (_, index) => `line ${index} 表`);
  const transcript = transcriptOf(`${lines.join('\n')}\n`.match(/.{1,7}/gs).map(text));
  expect(shown(transcript, TOP, lines.length)).toEqual(lines);
  expect(shown(transcript)).toEqual(lines.slice(-10));
});

test('a place stays put while the file grows, and scrolling to the end follows again', () => {
  const transcript = transcriptOf(Array.from({ length: 30 }, (_, index) => text(`line ${index}\n`)));
  const top = scrollBy(transcript, null, -5, 10);
  appendFileSync(transcript.file, stored([text('more\n')]));
  expect(shown(transcript, top)[0]).toBe('line 15');
  expect(scrollBy(transcript, top, 6, 10)).toBeNull();
});

test('a torn line waits for its end, and a garbled one is passed over', () => {
  const transcript = transcriptOf([text('one\n')]);
  appendFileSync(transcript.file, 'garbage\n{"type":"text","te');
  expect(shown(transcript)).toEqual(['one']);
  appendFileSync(transcript.file, 'xt":"two"}\n');
  expect(shown(transcript)).toEqual(['one', 'two']);
});

test('a tool call is one line until it is expanded', () => {
  const lines = [
    { type: 'tool', id: '1', name: 'Bash', detail: 'npm test' },
    { type: 'tool_result', id: '1', ok: false, output: '1 failed' },
  ];
  expect(shown(transcriptOf(lines))).toEqual(['Bash  npm test  ✗']);
  expect(shown(transcriptOf(lines, { expanded: true }))).toEqual(['Bash  npm test  ✗', '1 failed']);
});

test("while its step runs, a red gate's output stays, and its result is repeated only after a long one", () => {
  const result = { type: 'gate_result', name: 'test', passed: false, seconds: 2, flaky: false };
  const lines = (text) => [{ type: 'gate', name: 'test', run: 'make' }, { type: 'output', text }, result];
  expect(shown(transcriptOf(lines('10%\r99%\n')))).toEqual(['test  make  ✗ 2.0s', '99%']);
  const long = transcriptOf(lines('not ok\n'.repeat(30)));
  expect(shown(long).slice(-2)).toEqual(['not ok', 'test    ✗ 2.0s']);
  expect(shown({ ...long, isRunning: () => false })).toEqual(['test  make  ✗ 2.0s']);
});

test('a line that never ends is wrapped whole', () => {
  const transcript = transcriptOf(Array.from({ length: 20 }, () => text('word '.repeat(1500))));
  expect(shown(transcript, null, 9999).join(' ').match(/word/g)).toHaveLength(30_000);
});

test('once the step has ended, even a long output is folded away, and its summary stays', () => {
  const lines = [
    { type: 'gate', name: 'test', run: 'make' },
    ...Array.from({ length: 9000 }, (_, index) => ({ type: 'output', text: `ok ${index}\n` })),
    { type: 'gate_result', name: 'test', passed: false, seconds: 2, flaky: false },
    { type: 'end', at: 0, ok: false, summary: 'Failed: "adds up"', tokens: 0 },
  ];
  const ended = transcriptOf(lines, { isRunning: () => false }, 'gates');
  expect(shown(ended)).toEqual(['test  make', 'test    ✗ 2.0s', '✗ Failed: "adds up"']);
  expect(shown({ ...ended, expanded: true })).toContain('ok 8999');
});
