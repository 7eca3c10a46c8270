import { describe, expect, test } from 'vitest';
import { SAMPLES, USAGE } from './samples.ts';
import { failure, printing, standIn } from './stand-in.ts';
import { DONE } from './turn.ts';

const REPLIED = { kind: 'replied', reply: DONE };

describe.each(Object.entries(SAMPLES))('%s', (agent, lines) => {
  test('shows a turn once, counts it once, and takes no failure from its prose', async () => {
    const turn = await standIn(agent, `console.log('A banner'); ${printing({ type: 'novelty' }, ...lines)}`);
    expect(turn).toMatchObject({ outcome: REPLIED, usage: USAGE, session: 'talk-1', notices: [] });
    expect(turn.text.replace(`${JSON.stringify(DONE)}\n`, '')).toBe('Handling rate limit 429.\n');
    expect(turn.tools).toEqual([expect.stringMatching(/^\w+ npm test$/)]);
    expect(turn.results).toMatchObject([{ id: 't1', ok: true, output: 'HTTP 401' }]);
    expect(turn.usd).toBe({ claude: 0.25, opencode: 0.25 }[agent]);
  });

  test('a reply stands though the agent never exits', async () => {
    expect((await standIn(agent, `${printing(...lines)} hang();`)).outcome).toEqual(REPLIED);
  });

  test('a stream with no ending is a crash, even on exit 0', async () => {
    expect((await standIn(agent, printing(...lines.slice(0, -1)))).outcome).toMatchObject(failure('crash'));
  });
});

describe('claude', () => {
  const result = (fields) => ({ type: 'result', subtype: 'success', ...fields });
  const said = (text, more = {}) => ({ type: 'assistant', message: { content: [{ type: 'text', text }], ...more } });

  test('shows text and usage from whole messages alone, and finds a reply in the prose', async () => {
    const usage = { input_tokens: 7, output_tokens: 2 };
    const last = result({ result: `Here: ${JSON.stringify(DONE)}`, usage: { input_tokens: 14, output_tokens: 9 } });
    const turn = await standIn('claude', printing(said('One.', { usage }), said('Two.', { usage }), last));
    expect(turn).toMatchObject({ outcome: REPLIED, text: 'One.\nTwo.\n', usage: { input: 14, output: 9 } });
    expect(turn.events.find(({ type }) => type === 'usage').usage.input).toBe(7);
  });

  test('a usage limit carries its reset', async () => {
    const limit = { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 1_900_000_000 } };
    const lines = [limit, { ...said('Limit'), error: 'rate_limit' }, result({ is_error: true, result: 'Limit' })];
    const { outcome } = await standIn('claude', printing(...lines));
    expect(outcome).toEqual({ ...failure('limit'), resetsAt: 1_900_000_000_000 });
  });

  test("another provider's empty account is no rate limit", async () => {
    const refusal = result({ is_error: true, api_error_status: 429, result: 'API Error: insufficient balance' });
    const { outcome } = await standIn('claude', printing({ ...said(''), error: 'rate_limit' }, refusal));
    expect(outcome).toMatchObject(failure('credit'));
  });

  test('a refused login is not left to retry', async () => {
    const retry = (attempt) => ({ type: 'system', subtype: 'api_retry', attempt, max_retries: 10, error_status: 401 });
    const { outcome, notices } = await standIn('claude', `${printing(retry(1), retry(2))} hang();`);
    expect(outcome).toMatchObject(failure('login', '401'));
    expect(notices).toEqual([expect.stringContaining('Retry 1 of 10')]);
  });
});

test("codex: a subscription's limit carries its reset, and a question is turned down", async () => {
  const primary = { usedPercent: 100, resetsAt: 1_900_000_000 };
  const secondary = { usedPercent: 40, resetsAt: 2_000_000_000 };
  const error = { message: 'You have hit your usage limit', codexErrorInfo: 'usageLimitExceeded' };
  const ending = printing(
    { method: 'account/rateLimits/updated', params: { rateLimits: { primary, secondary } } },
    { method: 'turn/completed', params: { threadId: 'talk-1', turn: { id: 'now', status: 'failed', error } } },
  );
  const asking = printing(...SAMPLES.codex.slice(0, 4), { id: 'q', method: 'item/tool/requestUserInput' });
  const { outcome } = await standIn(
    'codex',
    `${asking} onMessage(({ id, error }) => { if (id === 'q' && error) ${ending} });`,
  );
  expect(outcome).toEqual({ ...failure('limit'), resetsAt: 1_900_000_000_000 });
});

test('gemini: a personal login, which Google has retired, is a refused login', async () => {
  const words = 'This client is no longer supported for Gemini Code Assist for individuals.';
  const { outcome } = await standIn('gemini', `console.error('${words}'); process.exit(1);`);
  expect(outcome).toMatchObject(failure('login', 'GEMINI_API_KEY'));
});

describe("opencode: the user's inline config", () => {
  const config = '{\n\t"model": "own/m",\n\t"agent": { "mine": {} }\n}\n';
  const seen = async (content) => {
    const source = 'fs.writeFileSync("seen", process.env.OPENCODE_CONFIG_CONTENT)';
    return standIn('opencode', source, { env: { OPENCODE_CONFIG_CONTENT: content } });
  };

  test.each([
    config,
    `\uFEFF${config.replaceAll('\n', '\r\n')}`,
    `// Mine\n${config.replace('{} }', '{}, },')}`,
    config.replace('"model"', '"provider": null, "instructions": null, "model"'),
  ])('is kept: %j', async (content) => {
    const { place } = await seen(content);
    expect(JSON.parse(place.read('seen'))).toMatchObject({ model: 'own/m', agent: { mine: {}, harness: {} } });
  });

  test.each(['{"model": ', '[]'])('is refused by name: %j', async (content) => {
    expect((await seen(content)).outcome).toMatchObject(failure('missing', 'OPENCODE_CONFIG_CONTENT'));
  });
});
