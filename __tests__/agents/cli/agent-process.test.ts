import { expect, test } from 'vitest';
import { isAlive } from '../../support/processes.ts';
import { scratch } from '../../support/scratch.ts';
import { failure, printing, standIn } from '../streams/stand-in.ts';
import { DONE, runTurn } from '../streams/turn.ts';

const REPLY = printing({ type: 'reply', reply: DONE });
const REPLIED = { kind: 'replied', reply: DONE };
const AGENTS = ['claude', 'codex', 'opencode', 'gemini', 'acp', 'command'];

test.each(AGENTS)('%s: exiting at once, with a long prompt unread, is a crash that quotes stderr', async (agent) => {
  const source = 'console.error("\\x1b[31mbad flag"); process.exit(2);';
  const { outcome } = await standIn(agent, source, { prompt: 'word '.repeat(600_000) });
  expect(outcome).toMatchObject(failure('crash', 'exited with code 2 before it finished.\nbad flag'));
});

test.each(AGENTS)('%s: a program that is missing or cannot run is named, with the fix', async (agent) => {
  const place = scratch({ 'plain.txt': '' });
  for (const program of ['no-such-agent', place.path('plain.txt'), place.path('plain.txt/agent')]) {
    const { outcome } = await runTurn(place, { route: { agent, command: [program] } });
    expect(outcome).toMatchObject(failure('missing', `Cannot start ${program}`));
    expect(outcome.message).toContain(`providers.${agent}.command`);
  }
});

test.each(AGENTS)('%s: one that ignores signals and never reads is killed when stopped', async (agent) => {
  const source = `for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
    fs.writeFileSync('pid', String(process.pid)); console.error('ready'); hang();`;
  let events = 0;
  const { outcome, place } = await standIn(agent, source, { stopWhen: () => ++events > 0 });
  expect(outcome).toEqual({ kind: 'stopped' });
  expect(isAlive(place.read('pid'))).toBe(false);
});

test('the reply of an agent that never exits stands', async () => {
  expect((await standIn('command', `${REPLY} process.on('SIGTERM', () => {}); hang();`)).outcome).toEqual(REPLIED);
});

test("a command that keeps the agent's output open holds nothing up, and is ended", async () => {
  const source = `const child = (await import('node:child_process')).spawn('sleep', ['600'], { stdio: 'inherit' });
    child.unref(); fs.writeFileSync('pid', String(child.pid)); ${REPLY}`;
  const { outcome, place } = await standIn('command', source);
  expect(outcome).toEqual(REPLIED);
  await expect.poll(() => isAlive(place.read('pid'))).toBe(false);
});

test('a line of over 16 MB is dropped with a notice, and the turn goes on', async () => {
  const source = `process.stdout.write('x'.repeat(40 * 1024 * 1024) + '\\nafter\\n'); ${REPLY}`;
  const { outcome, text, notices } = await standIn('command', source);
  expect([outcome, text, notices]).toEqual([REPLIED, 'after\n', ['Dropped a line of over 16 MB']]);
});

test('nothing starts when the turn is stopped already, or the credential is not set', async () => {
  const attempt = async (settings) => {
    const { outcome, events } = await standIn('command', 'console.log("started")', settings);
    expect(events).toEqual([]);
    return outcome;
  };
  expect(await attempt({ signal: AbortSignal.abort() })).toEqual({ kind: 'stopped' });
  expect(await attempt({ route: { tokenEnv: 'MY_TOKEN' } })).toMatchObject(failure('login', 'MY_TOKEN is not set'));
});

test('a caller that cannot take an event gets its error back, once the agent has ended', async () => {
  const stopWhen = () => {
    throw new Error('The disk is full');
  };
  await expect(standIn('command', 'console.log("hello"); hang();', { stopWhen })).rejects.toThrow('The disk is full');
});
