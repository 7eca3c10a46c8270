import { expect, test } from 'vitest';
import { AGENT_CONFIG, installAgent, installProgram } from '../support/configured.ts';
import { repository } from '../support/scratch.ts';

const ANSWER = `say({ type: 'usage', input: 10, output: 2 }); say({ type: 'reply', reply: { ok: true } });`;

test('--no-call shows git, gates, routes, billing and how the cap applies', async () => {
  const place = repository({
    'harness.yaml': `gates: [{ name: unit, run: make test }]
providers: { gemini: { agent: acp, command: [gemini, --acp] } }
personas: { peter: { provider: gemini, model: big, effort: high, fallback: [kimi] } }`,
  });
  installProgram(place, 'claude', `console.log('{ "authMethod": "claude.ai" }')`);
  installProgram(place, 'gemini', 'process.exit(1)');
  place.env.MOONSHOT_API_KEY = 'hush-0123456789';
  const { exitCode, stdout } = await place.harness('doctor', '--no-call');
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/^ok +git /m);
  expect(stdout).toContain('gate unit: make test');
  expect(stdout).toMatch(/^ok +lucy +claude; billing: subscription; the cap applies live$/m);
  expect(stdout).toMatch(/^ok +peter +gemini \(acp\), model big, effort high; .* between turns$/m);
  expect(stdout).toMatch(/^ok +peter +fallback: kimi \(claude\) at api\.moonshot\.ai; billing: api key/m);
  expect(stdout).not.toContain('hush');
});

test('it makes one call for each distinct route, away from the project', async () => {
  const place = repository({ 'harness.yaml': `${AGENT_CONFIG}personas: { neo: { model: big } }` });
  const requests = installAgent(place, ANSWER);
  const { exitCode, stdout } = await place.harness('doctor');
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/^ok +call +mine \(command\), model big: answered \(12 tokens, cost unknown\)$/m);
  expect(requests().map(({ persona }) => persona)).toEqual(['scout', 'neo']);
  expect(requests()[0].cwd).not.toBe(place.root);
  await place.harness('doctor', '--persona', 'amy');
  expect(requests().slice(2)).toMatchObject([{ persona: 'amy', read_only: true }]);
});

test('a call that fails gives the reason, without the credential', async () => {
  const place = repository({ 'harness.yaml': AGENT_CONFIG.replace('command: [', 'token_env: MINE, command: [') });
  installAgent(place, `console.error('Refused ' + process.env.MINE); process.exit(1);`);
  place.env.MINE = 'hush-0123456789';
  const { exitCode, stdout } = await place.harness('doctor');
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/^fail +call [\s\S]*Refused \[redacted\]/m);
});

test('an answer in the wrong form is a warning, and is not asked for again', async () => {
  const place = repository({ 'harness.yaml': AGENT_CONFIG });
  const requests = installAgent(place, `console.log('Hello');`);
  expect(await place.harness('doctor')).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^warn +call /m) });
  expect(requests()).toHaveLength(1);
});

test('no agent, no identity and no gates are each named with their fix', async () => {
  const place = repository();
  place.write({ '../home/.gitconfig': '[user]\nuseConfigOnly = true\n' });
  const { exitCode, stdout } = await place.harness('doctor');
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/^fail +git .*user\.email/m);
  expect(stdout).toMatch(/^warn +gates .*nothing checks what lands/m);
  expect(stdout).toMatch(/^fail +agent .*npm install -g/m);
});

test('a dollar cap fails a route whose price is unknown', async () => {
  const personas = 'personas: { neo: { model: claude-sonnet-4-20250514 } }';
  const place = repository({ 'harness.yaml': `${AGENT_CONFIG}budget: { usd: 5 }\n${personas}` });
  installAgent(place, ANSWER);
  const { stdout } = await place.harness('doctor', '--no-call');
  expect(stdout).toMatch(/^fail +lucy .*\n +A dollar cap needs a price/m);
  expect(stdout).toMatch(/^ok +neo /m);
});
