import { expect, test } from 'vitest';
import { failure, printing, standIn } from './stand-in.ts';
import { DONE } from './turn.ts';

const REPLY = { type: 'reply', reply: DONE };

test('gets its turn as one object on stdin, in the lane', async () => {
  const source = `print({ type: 'reply', reply: { cwd: process.cwd(), args: process.argv.slice(2), ...JSON.parse(fs.readFileSync(0)) } })`;
  const prompt = '“long” '.repeat(50_000);
  const { outcome, place } = await standIn('command', source, { prompt, readOnly: true, route: { args: ['--fast'] } });
  expect(outcome.reply).toEqual({
    ...{ cwd: place.root, args: ['--fast'], protocol: 1, persona: 'lucy', feature: 'f1', round: 1, read_only: true },
    prompt: `You are the implementer.\n\n${prompt}`,
    schema: expect.objectContaining({ required: ['outcome', 'summary', 'notes'] }),
  });
});

test('usage lines add up, and any other line is text', async () => {
  const { outcome, usage, text, tools, session } = await standIn(
    'command',
    (place) =>
      `console.log('plain {');${printing(
        { type: 'text', text: 'Reading.' },
        { type: 'tool', name: 'Edit', detail: place.path('src/a.js') },
        { type: 'usage', input: 10, cache_write: 1, cache_read: 2, output: 3 },
        { type: 'usage', input: 5, cache_read: null, output: -9 },
        { type: 'mood', mood: 'rate limit 429' },
        REPLY,
      )}`,
  );
  expect(outcome).toEqual({ kind: 'replied', reply: DONE });
  expect(usage).toEqual({ input: 15, cache_write: 1, cache_read: 2, output: 3 });
  expect(text).toBe('plain {\nReading.\n{"type":"mood","mood":"rate limit 429"}\n');
  expect([tools, session]).toEqual([['Edit src/a.js'], undefined]);
});

test('prose is no reply', async () => {
  const { outcome } = await standIn('command', printing({ type: 'text', text: JSON.stringify(DONE) }));
  expect(outcome).toEqual({ kind: 'replied', reply: undefined });
});

test('a reply counts for nothing unless it exits 0', async () => {
  const { outcome } = await standIn('command', `${printing(REPLY)} process.exitCode = 1;`);
  expect(outcome).toMatchObject(failure('crash', 'exited with code 1'));
});

test('a stopped turn keeps the usage that it prints on the way out', async () => {
  const spend = printing({ type: 'usage', input: 100 });
  const source = `process.on('SIGTERM', () => { ${spend} process.exit(0); }); ${spend} hang();`;
  const { outcome, usage } = await standIn('command', source, { stopWhen: (turn) => turn.usage.input > 0 });
  expect([outcome, usage.input]).toEqual([{ kind: 'stopped' }, 200]);
});
