import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Retries } from '../../../source/agents/cli/retries.ts';
import { splitLines } from '../../../source/agents/cli/split-lines.ts';
import { Tail } from '../../../source/agents/cli/tail.ts';
import { shorten, toolEvent } from '../../../source/agents/cli/transcript-events.ts';
import { extractJson } from '../../../source/agents/extract-json.ts';
import { scratch } from '../../support/scratch.ts';

const SEEDED = { seed: 7, numRuns: 300 };

test('lines come out the same wherever the bytes are cut', () => {
  const line = fc.string({ unit: 'grapheme', minLength: 1 }).map((text) => `<${text}>`);
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, size) => {
    const found = [];
    const splitter = splitLines((text) => found.push(text), expect.fail);
    const bytes = Buffer.from(`\uFEFF${lines.join('\r\n')}`);
    for (let at = 0; at < bytes.length; at += size) splitter.push(bytes.subarray(at, at + size));
    splitter.flush();
    expect(found.filter(Boolean)).toEqual(lines);
  });
  fc.assert(property, SEEDED);
});

describe('extractJson', () => {
  const schema = { properties: { outcome: {}, summary: {} } };
  const reply = { outcome: 'done', summary: 'Quote "}" and ```code``` with a \\', inner: { summary: 'no' } };
  const json = JSON.stringify(reply, null, 2);

  test.each([
    ['bare', json],
    ['fenced, with CRLF', `Done.\n\`\`\`json\n${json}\n\`\`\`\nBye.`.replaceAll('\n', '\r\n')],
    ['after stray braces and quotes', `It's "odd { and {"unclosed: ${json} }`],
    ['after a draft', `{"outcome":"blocked"} On second thought: ${json}`],
    ['before other JSON', `${json} I also set {"private": true}.`],
    ['in a wrapper', `{"reply": ${json}}`],
  ])('finds a reply %s', (_where, text) => expect(extractJson(text, schema)).toEqual(reply));

  test.each(['', 'All done!', '{"outcome": "done"', '{"name": "other"}', '["outcome"]'])('finds none in %j', (text) => {
    expect(extractJson(text, schema)).toBeUndefined();
  });

  test('finds a reply amid any prose', () => {
    const prose = fc.string({ unit: fc.constantFrom(...'{}"`\\:, \nab') });
    const isFound = (before, after) => {
      expect(extractJson(`${before}\n${json}\n${after}`, schema)).toEqual(reply);
    };
    fc.assert(fc.property(prose, prose, isFound), SEEDED);
  });

  // A quadratic search of any of these would outlast the test's time limit many times over.
  test.each(['{', '{ ', '{"a":', '{"', '{"a":{"b":1}'])('gets through megabytes of %j', (piece) => {
    expect(extractJson(piece.repeat(500_000), schema)).toBeUndefined();
  });
});

test('a tool call is one short line, with paths from the lane', () => {
  const detail = (input) => toolEvent('1', 'Tool', input, '/lane').detail;
  expect(detail({ content: 'text', file_path: '/lane/src/a.js' })).toBe('src/a.js');
  expect(detail({ command: 'cat /lane/a \\\n  /lanes/b \x1b[2J' })).toBe('cat a \\ /lanes/b');
  expect(detail({ command: 'word '.repeat(1000) }).length).toBeLessThanOrEqual(201);
  expect([detail(null), detail({ count: 1 })]).toEqual(['', '']);
});

test('shortening never leaves part of a word, which might be a credential', () => {
  for (let padding = 0; padding < 30; padding++) {
    const text = `${'a '.repeat(padding)}SECRET-0123456789 ${'b '.repeat(30 - padding)}`;
    expect(shorten(text, 40).replace('SECRET-0123456789', '')).toMatch(/^[ab [\]…]*$/);
  }
});

test('a log is followed before it exists, through half lines, and when it is replaced', () => {
  const file = scratch().path('log');
  const lines = [];
  const tail = new Tail(file, (line) => lines.push(line));
  tail.catchUp();
  writeFileSync(file, 'one\ntw');
  tail.catchUp();
  appendFileSync(file, 'o\n');
  tail.catchUp();
  writeFileSync(`${file}.new`, 'a longer third\n');
  renameSync(`${file}.new`, file);
  tail.close();
  expect(lines).toEqual(['one', 'two', 'a longer third']);
});

test('a CLI that sleeps through a rate limit is given up on, unless it has got an answer meanwhile', () => {
  const [timers, verdicts] = [[], []];
  const agent = { later: (_delay, action) => timers.push(action), giveUp: (verdict) => verdicts.push(verdict.message) };
  const retries = new Retries(() => {}, agent);
  retries.note('limit', 'first');
  retries.clear();
  retries.note('limit', 'second');
  for (const timer of timers) timer();
  expect(verdicts).toEqual(['second']);
});
