import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { beyondKeep, DAY_MILLISECONDS, measureTranscript } from '../../source/storage/prunable.ts';
import { TranscriptWriter } from '../../source/storage/transcript-writer.ts';
import { parseTranscriptLine } from '../../source/storage/transcripts.ts';
import { MEGABYTE } from '../../source/text/quantities.ts';
import { scratch } from '../support/scratch.ts';

function written(write) {
  const file = scratch().path('transcript.jsonl');
  const writer = new TranscriptWriter(file);
  writer.write({ type: 'start', at: 1, provider: null, model: null });
  write(writer);
  const lines = readFileSync(file, 'utf8').trimEnd().split('\n').map(parseTranscriptLine);
  const text = lines.map((line) => line.text ?? `<${line.type}>`).join('');
  // One match of many megabytes can overflow the stack.
  return { file, size: statSync(file).size, outline: text.replace(/x{2,10000}/g, '…').replace(/…+x?/g, '…') };
}

const flood = (megabytes) => `first${'x'.repeat(megabytes * MEGABYTE)}last`;

test('each gate keeps the first and the last megabyte of its output', () => {
  const { size, outline } = written((writer) => {
    for (const name of ['lint', 'test']) {
      writer.write({ type: 'gate', name, run: name });
      writer.write({ type: 'output', text: flood(5) });
    }
    // As when the step is cancelled.
    writer.flush();
  });
  expect(size).toBeLessThan(4.01 * MEGABYTE);
  expect(outline).toMatch(/^<start>(<gate>first….*?passed 1 MB.*?4 MB are left out here\.…last){2}$/);
});

test('a transcript keeps 20 MB, and its last line', () => {
  const { file, size, outline } = written((writer) => {
    writer.write({ type: 'text', text: flood(25) });
    writer.end({ ok: true, summary: 'Done', tokens: 1 });
  });
  expect(size).toBeLessThan(20.01 * MEGABYTE);
  expect(outline).toMatch(/^<start>first….*left out here\.…last<end>$/);
  expect(measureTranscript(file).bytes).toBe(size);
});

test('past that, the latest words still reach the file while the turn goes on', async () => {
  const file = scratch().path('transcript.jsonl');
  const writer = new TranscriptWriter(file);
  for (const word of ['one', 'two', 'three', 'four']) {
    writer.write({ type: 'text', text: `${flood(15)}\n` });
    writer.write({ type: 'notice', text: word });
    await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8').slice(-20)).toContain(word);
    expect(statSync(file).size).toBeLessThan(40.01 * MEGABYTE);
  }
  writer.flush();
  expect(readFileSync(file, 'utf8').match(/\d+ MB are left out/g)).toEqual(['41 MB are left out']);
  expect(readdirSync(dirname(file)).filter((name) => name.startsWith('transcript'))).toEqual(['transcript.jsonl']);
});

test.each([
  [{ days: 90, megabytes: 0 }, [100]],
  [{ days: 0, megabytes: 2 }, [100, 50]],
  [{ days: 0, megabytes: 0 }, []],
])('keep %o prunes the oldest of what is not needed', (keep, ages) => {
  const items = [1, 100, 200, 50].map((age) => ({
    age,
    bytes: MEGABYTE,
    changedAt: Date.now() - age * DAY_MILLISECONDS,
    isNeeded: age === 200,
  }));
  expect(beyondKeep(items, keep).map(({ age }) => age)).toEqual(ages);
});
