import { expect, test } from 'vitest';
import { failure, standIn } from './stand-in.ts';
import { DONE } from './turn.ts';

/** An ACP agent whose turn is the given source. `ask` resolves to the option that the client chose. */
const acpAgent = (turn, loadSession = true) => `
  const send = (message) => print({ jsonrpc: '2.0', ...message });
  const update = (fields) => send({ method: 'session/update', params: { sessionId: 's', update: fields } });
  const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
  let answered, cancelled;
  const ask = (kind) => new Promise((resolve) => {
    answered = resolve;
    send({ id: kind, method: 'session/request_permission', params: { sessionId: 's', options, toolCall: { toolCallId: kind, kind } } });
  });
  onMessage(async ({ id, method, result }) => {
    const end = (more) => send({ id, result: { stopReason: 'end_turn', ...more } });
    if (result) answered(result.outcome.optionId);
    if (method === 'initialize') send({ id, result: { protocolVersion: 1, agentCapabilities: { loadSession: ${loadSession} } } });
    if (method === 'session/new') send({ id, result: { sessionId: 's' } });
    if (method === 'session/load') { say('History'); send({ id, result: {} }); }
    if (method === 'session/cancel') cancelled();
    if (method === 'session/prompt') { ${turn} }
  });`;
const REPLY = `say(${JSON.stringify(JSON.stringify(DONE))});`;

test.each([
  [false, 'allow_once allow_once allow_once\n'],
  [true, 'allow_once reject_once reject_once\n'],
])('with readOnly %s, leave to read, edit and run is: %s', async (readOnly, answers) => {
  const turn = `say([await ask('read'), await ask('edit'), await ask('execute')].join(' ')); end();`;
  const { text, notices } = await standIn('acp', acpAgent(turn), { readOnly });
  expect([text, notices.length]).toEqual([answers, readOnly ? 2 : 0]);
});

test.each([110, 10])('counts the cache once when the input is given as %i', async (inputTokens) => {
  const usage = { inputTokens, cachedReadTokens: 100, outputTokens: 4, thoughtTokens: 1, totalTokens: 115 };
  const turn = await standIn('acp', acpAgent(`${REPLY} end(${JSON.stringify({ usage })}); hang();`));
  expect(turn.outcome).toEqual({ kind: 'replied', reply: DONE });
  expect(turn.usage).toEqual({ input: 10, cache_write: 0, cache_read: 100, output: 5 });
});

test('a loaded conversation is not shown again, and an agent that cannot load one has no session', async () => {
  expect(await standIn('acp', acpAgent('say("New"); end();'), { session: 's' })).toMatchObject({ text: 'New\n' });
  expect((await standIn('acp', acpAgent('end();', false))).session).toBeUndefined();
  expect((await standIn('acp', acpAgent('end();', false), { session: 's' })).outcome).toMatchObject(failure('session'));
});

test('a stop cancels the prompt, and keeps its usage', async () => {
  const usage = '{ inputTokens: 8, outputTokens: 2, totalTokens: 10 }';
  const source = acpAgent(`cancelled = () => end({ stopReason: 'cancelled', usage: ${usage} }); say('Working');`);
  const turn = await standIn('acp', source, { stopWhen: ({ text }) => text !== '' });
  expect(turn).toMatchObject({ outcome: { kind: 'stopped' }, usage: { input: 8, output: 2 } });
});

test.each([
  [-32000, 'Authentication required', 'login'],
  [429, 'Slow down', 'limit'],
  [-32603, 'Internal error: insufficient_quota', 'credit'],
  [-32603, 'Internal error', 'crash'],
])('error %i, %s, is %s', async (code, message, kind) => {
  const { outcome } = await standIn('acp', acpAgent(`send({ id, error: ${JSON.stringify({ code, message })} });`));
  expect(outcome).toMatchObject(failure(kind, message));
});

test('an error that is the last thing an agent says before it dies is read, however busy we are', async () => {
  const error = JSON.stringify({ code: -32603, message: 'Internal error: Incorrect API key' });
  const dying = `for (let count = 0; count < 500; count++) say('Working. ');
    send({ id, error: ${error} });
    process.stdout.write('', () => process.exit(1));`;
  let isFirst = true;
  // This process stands still for longer than it waits for the pipes of an agent that has exited.
  const standStill = ({ text }) => {
    if (text !== '' && isFirst) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);
    isFirst &&= text === '';
    return false;
  };
  const { outcome } = await standIn('acp', acpAgent(dying), { stopWhen: standStill });
  expect(outcome).toMatchObject(failure('login'));
});

test('a base_url is refused, not ignored', async () => {
  const { outcome } = await standIn('acp', acpAgent('end();'), { route: { baseUrl: 'http://127.0.0.1:1' } });
  expect(outcome).toMatchObject(failure('missing', 'base_url'));
});
