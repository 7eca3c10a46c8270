import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { addUsage, counted } from '../../../source/model/usage.ts';
import { repository } from '../../support/scratch.ts';
import { skipUnless } from '../../support/tools.ts';
import { DONE } from '../streams/turn.ts';
import { AGENTS, realAgent } from './agents.ts';
import { KEY } from './offline.mjs';

const LONG_PROMPT = `/usage is no command here.\n${'A line of a long prompt.\n'.repeat(12_000)}The prompt ends.`;

describe.each(Object.keys(AGENTS))('%s', (name) => {
  test('edits and runs commands, retries, and goes on in its conversation, counting what the server counts', async () => {
    const place = repository();
    const { server, turn } = await realAgent(name, place, [
      { text: 'Writing the file.', write: { path: place.path('made.txt'), content: 'by the file tool\n' } },
      { fault: 500 },
      { shell: 'echo by the shell > ran.txt' },
      { reply: DONE },
      { shell: 'echo again > again.txt' },
      { reply: { ...DONE, summary: 'Fix it' } },
    ]);
    const first = await turn({ prompt: LONG_PROMPT, env: { PWD: place.home } });
    expect(first.outcome).toEqual({ kind: 'replied', reply: DONE });
    expect([place.read('made.txt'), place.read('ran.txt')]).toEqual(['by the file tool\n', 'by the shell\n']);
    expect(first.text).toContain('Writing the file.\n');
    expect(first.tools).toEqual([expect.stringMatching(/^\w+ made.txt$/), expect.stringMatching(/^\w+ echo by the/)]);
    expect(first.results.map(({ ok }) => ok)).toEqual([true, true]);
    expect(first.usage).toEqual(server.usage());
    if (!name.endsWith('acp')) expect(first.notices).toEqual([expect.stringMatching(/try 1/i)]);

    const [{ text, tools, credential }] = server.requests;
    expect(credential).toBe(KEY);
    expect(['You are the implementer.', 'The prompt ends.'].filter((part) => !text.includes(part))).toEqual([]);
    if (name !== 'gemini-acp') expect(tools.join()).not.toMatch(/\b(Task|Agent|task|spawn_agent|invoke_agent)\b/);

    const second = await turn({ session: first.session, prompt: 'A gate failed.' });
    expect(second.outcome).toEqual({ kind: 'replied', reply: { ...DONE, summary: 'Fix it' } });
    expect(place.read('again.txt')).toBe('again\n');
    expect(server.requests.at(-1).text.includes('Writing the file.')).toBe(true);
    expect(second.text).not.toContain('Writing the file.');
    expect(addUsage(first.usage, second.usage)).toEqual(server.usage());
    if (first.usd) expect(second.usd).toBeLessThan(first.usd);
  });

  test('cannot write in a read-only turn, by file tool or by shell', async () => {
    const place = repository();
    const { server, turn } = await realAgent(name, place, [
      { write: { path: place.path('made.txt'), content: 'x\n' } },
      { shell: 'echo x > ran.txt' },
      { reply: DONE },
    ]);
    const { outcome, usage } = await turn({ readOnly: true });
    expect(outcome).toEqual({ kind: 'replied', reply: DONE });
    expect(server.requests).toHaveLength(3);
    expect(place.git('status', '--porcelain', '--ignored')).toBe('');
    expect(usage).toEqual(server.usage());
  });

  test('stops within one request of a cap, and can go on afterwards', async () => {
    skipUnless(name !== 'opencode-acp', 'over ACP, OpenCode reports no tokens until its turn is over');
    const place = repository();
    const [cap, request] = [2500, { input: 900, cache_write: 0, output: 100 }];
    let isRaised = false;
    const work = { text: 'Still at work.', shell: 'echo step >> steps.txt', usage: request };
    const { server, turn } = await realAgent(name, place, () => (isRaised ? { reply: DONE } : work));
    const stopped = await turn({ stopWhen: ({ usage }) => counted(usage) >= cap });
    expect(stopped.outcome).toEqual({ kind: 'stopped' });
    expect(counted(server.usage())).toBe(3000);
    expect(stopped.usage).toEqual(server.usage());
    expect(existsSync(place.path('steps.txt'))).toBe(true);

    isRaised = true;
    const resumed = await turn({ session: stopped.session });
    expect(resumed.outcome).toEqual({ kind: 'replied', reply: DONE });
    expect(server.requests.at(-1).text.includes('Still at work.')).toBe(true);
    expect(addUsage(stopped.usage, resumed.usage)).toEqual(server.usage());
  });

  test('reports a refused login after one retry at most, and counts the tokens spent before it', async () => {
    const { server, turn } = await realAgent(name, repository(), [{ shell: 'echo hello' }, { fault: 401 }]);
    const { outcome, usage } = await turn();
    expect(outcome, outcome.message).toMatchObject({ kind: 'failed', failure: 'login' });
    expect(server.requests.length).toBeLessThanOrEqual(3);
    expect(usage).toEqual(server.usage());
  });

  test('says so when the conversation is gone', async () => {
    const { server, turn } = await realAgent(name, repository(), [{ reply: DONE }]);
    const { outcome } = await turn({ session: '0f0f0f0f-0f0f-4f0f-8f0f-0f0f0f0f0f0f' });
    expect(outcome).toMatchObject({ kind: 'failed', failure: 'session' });
    expect(server.requests).toEqual([]);
  });
});
