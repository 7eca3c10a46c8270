import { symlinkSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { apiAdapter } from '../../../source/agents/api/adapter.ts';
import { endpointOf } from '../../../source/agents/api/endpoint.ts';
import { jsonSchemaOf } from '../../../source/agents/json-schema.ts';
import { replySchemas } from '../../../source/model/replies.ts';
import { addUsage, NO_USAGE } from '../../../source/model/usage.ts';
import { hashOf } from '../../change/support.ts';
import { startModelServer } from '../../support/model-server/server.mjs';
import { repository } from '../../support/scratch.ts';

const REPLY = { summary: 'Sound.', findings: [] };
const call = (name, input) => ({ tool: { name, input } });

function project(files = {}) {
  const hidden = { '.env': 'needle HIDDEN', 'ops/tls.KEY': 'needle HIDDEN', 'private/a.txt': 'needle HIDDEN' };
  const place = repository({ 'src/a.txt': '\uFEFFone\r\nNeedle\r\n', '.gitignore': '.npmrc', ...hidden, ...files });
  place.write({ '.npmrc': 'needle HIDDEN', '../away.txt': 'needle HIDDEN' });
  symlinkSync('.env', place.path('alias.txt'));
  symlinkSync('../away.txt', place.path('away.txt'));
  return place;
}

const NO_TOOLS_ON_CHAT = {
  fault: 400,
  error: { message: 'Function tools are not supported for small in /v1/chat/completions. Use /v1/responses instead.' },
};

/** The script, for a server that sends a client from Chat Completions to the Responses API. */
function onResponses(script) {
  let steps = 0;
  const next = (request) => (Array.isArray(script) ? script[Math.min(steps++, script.length - 1)] : script(request));
  return (request) => (request.dialect === 'chat' ? NO_TOOLS_ON_CHAT : next(request));
}

test.each([
  [null, 'openai.responses'],
  ['https://eu.api.openai.com/v1', 'openai.responses'],
  ['http://localhost:11434/v1', 'api.chat'],
])('a provider at %s is first asked through %s', (baseUrl, provider) => {
  expect(endpointOf({ dialect: 'openai', baseUrl, model: 'small' }, {}).model.provider).toBe(provider);
});

describe.each(['anthropic', 'chat', 'responses'])('through the %s API', (api) => {
  const dialect = api === 'anthropic' ? api : 'openai';

  async function turn(script, { place = project(), route = {}, onEvent = () => {}, ...request } = {}) {
    const server = await startModelServer(api === 'responses' ? onResponses(script) : script);
    onTestFinished(() => server.close());
    const baseUrl = dialect === 'openai' ? `${server.url}/v1` : server.url;
    const events = [];
    const outcome = await apiAdapter.run(
      {
        route: { agent: 'api', dialect, baseUrl, model: 'small', effort: null, tokenEnv: 'MY_KEY', ...route },
        persona: 'neo',
        readOnly: true,
        instructions: 'Be brief.',
        prompt: 'Review it.',
        schema: jsonSchemaOf(replySchemas.neo),
        cwd: place.root,
        env: { MY_KEY: 'dummy-key' },
        policy: { allowed_roots: ['.'], protected: ['private'] },
        signal: new AbortController().signal,
        ...request,
      },
      (event) => events.push(event) && onEvent(event),
    );
    const ofType = (wanted) => events.filter(({ type }) => type === wanted);
    const requests = server.requests.filter((request) => request.dialect === api);
    return { outcome, server: { ...server, requests }, ofType };
  }

  test("it reads with exactly three tools, replies, and counts each request's tokens", async () => {
    const { outcome, server, ofType } = await turn([
      { text: 'Looking.', ...call('list_files', { path: 'src' }) },
      call('read_file', { path: 'src/a.txt' }),
      call('search_text', { query: 'NEEDLE' }),
      { text: 'Here it is.', reply: REPLY },
    ]);
    expect(outcome).toEqual({ kind: 'replied', reply: REPLY });
    expect(server.requests[0]).toMatchObject({
      tools: ['list_files', 'read_file', 'search_text'],
      credential: 'dummy-key',
    });
    expect(ofType('tool_result').map(({ output }) => JSON.parse(output))).toEqual([
      { files: ['src/a.txt'], total: 1, next_offset: null },
      { sha256: hashOf('\uFEFFone\r\nNeedle\r\n'), content: 'one\r\nNeedle\r\n', next_offset: null },
      { matches: ['src/a.txt:2: Needle'], truncated: false },
    ]);
    const usages = ofType('usage').map(({ usage }) => usage);
    expect([usages.length, usages.reduce(addUsage, NO_USAGE)]).toEqual([4, server.usage()]);
    expect(
      ofType('text')
        .map(({ text }) => text)
        .join(''),
    ).toMatch(/^Looking\.\nHere it is\./);
  });

  test('no tool shows a secret, an ignored or protected file, or anything through a link', async () => {
    const paths = [
      '.env',
      'ops/tls.KEY',
      'private/a.txt',
      '.npmrc',
      'alias.txt',
      'away.txt',
      '../away.txt',
      '.git/config',
    ];
    const reads = paths.map((path) => call('read_file', { path }));
    const { outcome, server, ofType } = await turn([
      ...reads,
      call('search_text', { query: 'hidden', path: null }),
      call('list_files', {}),
      { reply: REPLY },
    ]);
    const results = ofType('tool_result');
    expect(outcome.kind).toBe('replied');
    expect(results.map(({ ok }) => ok)).toEqual([...paths.map(() => false), true, true]);
    expect(server.requests[1].text).toContain('.env is a secret file');
    expect(server.requests.at(-1).text).not.toContain('HIDDEN');
    expect(results.at(-1).output).not.toMatch(/\.env|tls|private|npmrc/);
  });

  test('each tool is bounded', async () => {
    const many = Object.fromEntries(Array.from({ length: 501 }, (_, index) => [`many/${index}`, 'hay']));
    const place = project({ ...many, long: `${'x'.repeat(40_000)}END` });
    const { server, ofType } = await turn(
      [
        call('list_files', { path: 'many' }),
        call('search_text', { query: 'hay' }),
        call('read_file', { path: 'long' }),
        call('read_file', { path: 'long', offset: 40_000 }),
        { reply: REPLY },
      ],
      { place },
    );
    const outputs = ofType('tool_result').map(({ output }) => output);
    expect(outputs[0]).toContain('"total":501,"next_offset":500');
    expect(outputs[1]).toContain('"truncated":true');
    expect(server.requests[3].text).not.toContain('END');
    expect(outputs[3]).toContain('"content":"END"');
  });

  test('a tool that it does not have, or bad input, goes back to the model', async () => {
    const { outcome, ofType } = await turn([{ shell: 'touch a' }, call('read_file', { file: 1 }), { reply: REPLY }]);
    expect([outcome.kind, ofType('tool_result').map(({ ok }) => ok)]).toEqual(['replied', [false, false]]);
  });

  test('a model that never stops reading is told to reply, then given up on', async () => {
    const { outcome, server } = await turn([call('list_files', { path: 'src' })]);
    expect(outcome).toMatchObject({ kind: 'failed', message: expect.stringContaining('60 requests') });
    expect(server.requests[59].text).toContain('Give your JSON reply now');
  });

  test('prose alone is no reply', async () => {
    expect((await turn([{ text: 'All done.' }])).outcome).toEqual({ kind: 'replied', reply: undefined });
  });

  test('it stops in the middle of a request', async () => {
    const controller = new AbortController();
    const stall = () => controller.abort() ?? { fault: 'stall' };
    expect((await turn(stall, { signal: controller.signal })).outcome).toEqual({ kind: 'stopped' });
  });

  test.each([
    [401, 'login'],
    ['credit', 'credit'],
    [429, 'limit'],
    [529, 'overload'],
    ['context', 'context'],
    [404, 'missing'],
    [400, 'crash'],
    ['cut', 'overload'],
  ])('the fault %s is a failure of the kind %s', async (fault, failure) => {
    expect((await turn([{ fault, retryAfter: 0 }])).outcome).toMatchObject({ kind: 'failed', failure });
  });

  if (api !== 'responses')
    test('a server out of reach is network trouble, which a run waits out', async () => {
      const gone = await startModelServer([]);
      await gone.close();
      expect((await turn([], { route: { baseUrl: gone.url } })).outcome).toMatchObject({ failure: 'overload' });
    });

  test("it takes no key from this process's environment", async () => {
    for (const name of ['MY_KEY', 'ANTHROPIC_API_KEY', 'OPENAI_API_KEY']) vi.stubEnv(name, 'dummy-other');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { outcome, server } = await turn([{ reply: REPLY }], { env: {}, route: { tokenEnv: null } });
    expect([outcome.kind, server.requests[0].credential || null]).toEqual(['replied', null]);
  });

  test('it will not take a turn that edits', async () => {
    const { outcome, server } = await turn([{ reply: REPLY }], { persona: 'lucy', readOnly: false });
    expect([outcome.failure, server.requests.length]).toEqual(['missing', 0]);
  });
});
