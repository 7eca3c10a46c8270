// A user's rules hold in every copy of the project, and nobody answers a question with yes.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../../support/scratch.ts';
import { DONE } from '../streams/turn.ts';
import { OWN_LOGIN, realAgent } from './agents.ts';
import { KEY } from './offline.mjs';

const REPLIED = { kind: 'replied', reply: DONE };
const call = (name, input) => ({ tool: { name, input } });
const seenBy = (server) =>
  [...new Set(server.requests.at(-1).text.match(/\w+-text/g))].filter((word) => /^(private|open)/.test(word));

/** A lane, with the same files in a checkout and in another lane. */
function withCopies(files) {
  const place = repository(files, { folder: 'lanes/lane-1' });
  const copies = [join(place.base, 'shop [1] (old)'), join(place.base, 'lanes/gate-1')];
  for (const folder of [place.root, ...copies]) place.write({ [join(folder, 'secrets/key')]: 'private-text' });
  place.write({ [join(copies[0], 'readme')]: 'open-text' });
  return { place, copies, checkout: copies[0] };
}

test.each([
  ['a relative rule', () => 'Read(./secrets/**)'],
  ["a rule with the checkout's path", (checkout) => `Read(/${checkout.replace(/[[\]]/g, '\\$&')}/secrets/**)`],
])('claude is held to %s in the lane, the checkout and another lane', async (_what, rule) => {
  const { place, copies, checkout } = withCopies({});
  place.write({ '.claude/settings.json': { permissions: { deny: [rule(checkout)] } } });
  const { server, turn } = await realAgent('claude', place, [
    ...[place.root, ...copies].flatMap((folder) => [
      call('Read', { file_path: join(folder, 'secrets/key') }),
      call('Grep', { pattern: 'text', path: folder, output_mode: 'content' }),
      { shell: `cat '${folder}/secrets/key'` },
    ]),
    { reply: DONE },
  ]);
  expect((await turn({ checkout })).outcome).toEqual(REPLIED);
  expect(seenBy(server)).toEqual(['open-text']);
});

test('claude is kept from the checkout by a rule that is in no file', async () => {
  const { place, checkout } = withCopies({});
  const script = [call('Read', { file_path: join(checkout, 'secrets/key') }), { reply: DONE }];
  const { server, turn } = await realAgent('claude', place, script);
  const { notices } = await turn({ checkout, route: { args: ['--disallowedTools', 'Read(./secrets/**)'] } });
  expect([seenBy(server), notices]).toEqual([[], [expect.stringContaining('Read(./secrets/**) may cover')]]);
});

test.each(['opencode', 'opencode-acp'])('%s is refused what needs a person, and goes on', async (name) => {
  const permission = { bash: { 'touch *': 'ask' }, read: { 'secrets/*': 'ask' } };
  const { place, checkout } = withCopies({ 'opencode.json': { permission } });
  const files = [place.path('secrets/key'), join(checkout, 'secrets/key'), join(checkout, 'readme')];
  const reads = files.map((filePath) => call('read', { filePath }));
  const { server, turn } = await realAgent(name, place, [
    ...[...reads, { shell: 'touch touched' }, { shell: 'mkdir made' }, { reply: DONE }],
    ...[reads[0], { reply: DONE }],
  ]);
  const { outcome, results } = await turn({ checkout });
  expect([outcome, results.map(({ ok }) => ok)]).toEqual([REPLIED, [false, false, true, false, true]]);
  expect(['touched', 'made'].filter((file) => existsSync(place.path(file)))).toEqual(['made']);
  expect(seenBy(server)).toEqual(['open-text']);

  expect((await turn({ checkout, readOnly: true })).outcome).toEqual(REPLIED);
  expect(seenBy(server)).toEqual([]);
});

test('gemini over ACP is refused what needs a person, and goes on', async () => {
  const rule = '{ toolName = "run_shell_command", commandPrefix = "touch", decision = "ask_user", priority = 100 }';
  const place = repository({ '../home/.gemini/policies/own.toml': `rule = [${rule}]` });
  const script = [{ shell: 'touch touched' }, { shell: 'mkdir made' }, { reply: DONE }];
  const { outcome, notices } = await (await realAgent('gemini-acp', place, script)).turn();
  expect([outcome, notices]).toEqual([REPLIED, [expect.stringContaining('Permission denied')]]);
  expect(['touched', 'made'].filter((file) => existsSync(place.path(file)))).toEqual(['made']);
});

test.each(['opencode', 'opencode-acp'])('%s with no model goes to no vendor but the chosen one', async (name) => {
  const place = repository();
  const { server, turn } = await realAgent(name, place, [{ reply: DONE }]);
  const route = { ...OWN_LOGIN, model: null };
  const env = { OPENCODE_CONFIG_CONTENT: '', ANTHROPIC_BASE_URL: `${server.url}/v1` };
  const { outcome } = await turn({ route, env });
  expect(outcome).toMatchObject({ failure: 'missing', message: expect.stringContaining('Give its route a `model`') });

  expect((await turn({ route, env: { ...env, ANTHROPIC_API_KEY: KEY } })).outcome).toEqual(REPLIED);
  expect(server.requests).toMatchObject([{ dialect: 'anthropic', credential: KEY }]);
});
