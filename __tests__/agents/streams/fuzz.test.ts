import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratch } from '../../support/scratch.ts';
import { replay } from './replay.ts';
import { SAMPLES } from './samples.ts';
import { DONE } from './turn.ts';

const command = [
  { type: 'text', text: 'Hello' },
  { type: 'tool', name: 'Edit', detail: 'a.js' },
  { type: 'usage', input: 1, cache_write: 2, cache_read: 3, output: 4 },
  { type: 'reply', reply: DONE },
];
const hostile = fc.oneof(fc.constantFrom(null, undefined, -1, 0.5, 1e308, '', '__proto__', [], {}), fc.jsonValue());

/** The value with any of its parts, at any depth, sometimes swapped for something else. */
function mutated(value) {
  const entries = Object.entries(typeof value === 'object' ? (value ?? {}) : {});
  let whole = fc.constant(value);
  if (Array.isArray(value)) whole = fc.tuple(...value.map(mutated));
  else if (entries.length > 0)
    whole = fc.record(Object.fromEntries(entries.map(([key, part]) => [key, mutated(part)])));
  return fc.oneof({ weight: 12, arbitrary: whole }, { weight: 1, arbitrary: hostile });
}

const FIELDS = { text: ['text'], notice: ['text'], tool: ['id', 'name', 'detail'], tool_result: ['id', 'output'] };

test.each(Object.entries({ ...SAMPLES, command }))(
  'a garbled %s stream gives only sound events',
  async (agent, sample) => {
    const place = scratch();
    const damaged = sample.map((line) => mutated(line).map((value) => JSON.stringify(value) ?? ''));
    const cutShort = fc.tuple(fc.oneof(...damaged), fc.nat(80)).map(([line, length]) => line.slice(0, length));
    const streams = fc.oneof(fc.tuple(...damaged), fc.array(fc.oneof(...damaged, cutShort, fc.string())));
    const isSound = async (lines, code) => {
      const { outcome, events } = await replay(place, agent, lines, { code });
      expect([undefined, 'replied', 'failed']).toContain(outcome?.kind);
      for (const event of events) {
        for (const field of FIELDS[event.type] ?? []) expect(event[field]).toBeTypeOf('string');
        for (const count of Object.values(event.usage ?? {})) expect(Number.isInteger(count) && count >= 0).toBe(true);
        if (event.type === 'cost') expect(Number.isFinite(event.usd) && event.usd > 0).toBe(true);
      }
    };
    await fc.assert(fc.asyncProperty(streams, fc.constantFrom(0, 1, null), isSound), { seed: 11, numRuns: 1000 });
  },
);
