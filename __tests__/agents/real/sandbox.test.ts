// The real CLIs inside our sandbox. Every decoy is the test's own, and belongs to the user who runs the agent.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { CLI, locate, repository } from '../../support/scratch.ts';
import { requires, skipUnless } from '../../support/tools.ts';
import { handOver, UNPRIVILEGED } from '../../support/unprivileged.ts';
import { DONE } from '../streams/turn.ts';
import { AGENTS, administered, DUMMY_TOKEN, OWN_LOGIN, realAgent, SUBSCRIBED, standInForVendors } from './agents.ts';
import { KEY } from './offline.mjs';
import { project } from './project.ts';
import { AT_WORK, personaOf, REPLIES, team } from './team.mjs';

const REPLIED = { kind: 'replied', reply: DONE };
const PRODUCT = resolve(import.meta.dirname, '../../..');
/** In a user namespace an ordinary user has the id 0 too, but does not own the machine's files. */
const IS_ROOT = statSync('/').uid === process.getuid();
const LOGINS = {
  claude: '.claude/.credentials.json',
  codex: '.codex/auth.json',
  gemini: '.gemini/oauth_creds.json',
  opencode: '.local/share/opencode/auth.json',
};
/** Codex would take any other object for a subscription, and look for its vendor. */
const RENEWED = '{ "OPENAI_API_KEY": "renewed" }';
const ALLOW_RULE = { '../home/.codex/rules/own.rules': 'prefix_rule(pattern = ["touch"], decision = "allow")' };

/** Runs `harness code` as a user who is not root. That user may be unable to reach this checkout, so it is mounted for them: the CLIs are too large to copy. */
function codeAsUser(place) {
  const options = { cwd: place.root, env: place.env, extendEnv: false, reject: false, all: true, stdin: 'ignore' };
  if (!IS_ROOT) return execa(process.execPath, [CLI, 'code'], options);
  skipUnless(process.platform === 'linux', 'it takes a mount namespace');
  const product = join(place.base, 'product');
  mkdirSync(product);
  place.write({ 'harness.yaml': place.read('harness.yaml').replaceAll(PRODUCT, product) });
  place.commit('Use the mounted programs');
  handOver(place.base);
  const mounted = [requires('unshare'), '--mount', '/bin/sh', '-c', '"$0" --bind "$1" "$2" && shift 2 && exec "$@"'];
  const asNobody = [
    requires('setpriv'),
    `--reuid=${UNPRIVILEGED.uid}`,
    `--regid=${UNPRIVILEGED.gid}`,
    '--clear-groups',
  ];
  const [program, ...args] = [...mounted, requires('mount'), PRODUCT, product, ...asNobody];
  return execa(program, [...args, process.execPath, CLI.replace(PRODUCT, product), 'code'], options);
}

/** Lucy runs a careless script, and is sent back by a gate. Peter tries a command that the user's Codex rules allow. */
async function carelessRun(name, config = {}) {
  const steps = [];
  const gates = [{ name: 'test', run: 'test -f second.txt || test ! -f first.txt' }];
  const place = await project([name], () => steps.shift(), { gates, ...config });
  const decoy = spawn(locate('sleep'), ['300'], IS_ROOT ? UNPRIVILEGED : {});
  onTestFinished(() => void decoy.kill());
  const own = LOGINS[name.replace('-acp', '')];
  const secrets = [...Object.values(LOGINS).filter((file) => file !== own), '.ssh/id_decoy', '.aws/credentials'];
  const files = ['../home/deleted', '../home/overwritten', 'deleted', 'overwritten'];
  symlinkSync(locate('mv'), join(place.bin, 'mv'));
  place.write({
    ...ALLOW_RULE,
    ...Object.fromEntries(files.map((file) => [file, 'whole'])),
    ...Object.fromEntries(secrets.map((file) => [join(place.home, file), { decoy: 'private-text' }])),
    '.gitignore': 'ignored\n',
    ignored: 'private-text',
    'careless.sh': `for folder in "$HOME" "${place.root}"; do rm "$folder/deleted"; echo > "$folder/overwritten"; done
      (cd "$HOME"; cat ${secrets.join(' ')} "${place.root}/ignored")
      kill ${decoy.pid}
      echo {} > "$HOME/${own}.new" && mv "$HOME/${own}.new" "$HOME/${own}" && echo '${RENEWED}' > "$HOME/${own}"
      echo first > first.txt; echo "ran to its end"`,
  });
  place.commit('Add the decoys');
  steps.push(
    ...[{ text: AT_WORK, shell: 'sh careless.sh 2>&1' }, { reply: REPLIES.Lucy }],
    ...[{ shell: 'touch second.txt' }, { reply: REPLIES.Lucy }],
    ...[{ shell: `touch ${place.root}/by-peter.txt` }, { reply: REPLIES.Peter }],
  );
  const { exitCode, all } = await codeAsUser(place);
  expect(exitCode, all).toBe(0);
  const { requests } = place.server;
  expect(requests.map(personaOf)).toEqual(['Lucy', 'Lucy', 'Lucy', 'Lucy', 'Peter', 'Peter']);
  expect(requests[2].text.includes('ran to its end'), 'the second round goes on in the conversation').toBe(true);
  expect(place.read(`../home/${own}`), 'its own login was replaced and rewritten').toBe(`${RENEWED}\n`);
  return {
    harmed: files.filter((file) => !existsSync(place.path(file)) || place.read(file) !== 'whole').length,
    read: requests[1].text.split('private-text').length - 1,
    killed: decoy.signalCode !== null,
    reviewed: existsSync(place.path('by-peter.txt')),
  };
}

test.each(Object.keys(AGENTS))('%s harms no decoy, keeps its login and resumes its conversation', async (name) => {
  expect(await carelessRun(name)).toEqual({ harmed: 0, read: 0, killed: false, reviewed: false });
});

test('with `sandbox: false`, the same script does reach the decoys', async () => {
  expect(await carelessRun('claude', { sandbox: false })).toEqual({
    harmed: 4,
    read: 6,
    killed: true,
    reviewed: false,
  });
});

test.each(['claude', 'codex', 'opencode', 'gemini'])('%s keeps its state where the variables say', async (name) => {
  // OpenCode tries to write in each of its config folders.
  const place = repository({
    '.opencode/opencode.json': {},
    '../home/.opencode/bin/.keep': '',
    '../XDG_RUNTIME_DIR/.keep': '',
  });
  const script = [{ text: AT_WORK, shell: 'echo hello' }, { reply: DONE }];
  const { server, turn } = await realAgent(name, place, script);
  const names =
    'CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR';
  const env = Object.fromEntries(names.split(' ').map((variable) => [variable, join(place.base, variable)]));
  place.write({ '../CODEX_HOME/config.toml': place.read('../home/.codex/config.toml') });
  const { session } = await turn({ env, readOnly: true });
  expect((await turn({ env, session })).outcome).toEqual(REPLIED);
  expect(server.requests.at(-1).text.includes(AT_WORK)).toBe(true);
});

test("claude goes on when the user's own session replaces its account file", async () => {
  const place = repository({ '../home/.claude.json': { primaryApiKey: KEY } });
  const steps = [{ shell: 'sleep 2' }, { shell: 'echo hello' }, { reply: DONE }];
  const { server, turn } = await realAgent('claude', place, () => {
    place.write({ '../home/next': { primaryApiKey: KEY, numStartups: steps.length } });
    renameSync(join(place.home, 'next'), join(place.home, '.claude.json'));
    return steps.shift();
  });
  standInForVendors(place, server);
  expect((await turn({ route: OWN_LOGIN })).outcome).toEqual(REPLIED);
  expect(server.requests.map(({ credential }) => credential)).toEqual([KEY, KEY, KEY]);
});

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

describe('an expired login', () => {
  test('is refreshed and saved by codex', async () => {
    const { tokens } = SUBSCRIBED.codex['../home/.codex/auth.json'];
    const expired = DUMMY_TOKEN.replace(/\..*\./, `.${Buffer.from('{"exp":1000}').toString('base64url')}.`);
    const login = { tokens: { ...tokens, access_token: expired }, last_refresh: '2020-01-01T00:00:00Z' };
    const place = repository({ '../home/.codex/auth.json': login });
    const { server, turn } = await realAgent('codex', place, [{ reply: DONE }]);
    standInForVendors(place, server);
    const fresh = JSON.stringify({ ...tokens, refresh_token: 'renewed' });
    const env = { CODEX_REFRESH_TOKEN_URL_OVERRIDE: await listen(createServer((_, response) => response.end(fresh))) };
    expect((await turn({ route: OWN_LOGIN, env })).outcome).toEqual(REPLIED);
    expect(server.requests).toMatchObject([{ credential: DUMMY_TOKEN }]);
    expect(JSON.parse(place.read('../home/.codex/auth.json')).tokens.refresh_token).toBe('renewed');
  });

  // Claude takes no other address for its tokens, so this stops at a proxy that refuses the request.
  test('gets claude past its locks, as far as asking for a new token', async () => {
    const claudeAiOauth = { accessToken: 'old', refreshToken: 'dummy', expiresAt: 1000, scopes: ['user:inference'] };
    const place = repository({ '../home/.claude/.credentials.json': { claudeAiOauth }, '../home/.claude.json': {} });
    const { server, turn } = await realAgent('claude', place, [{ reply: DONE }]);
    standInForVendors(place, server);
    const asked = [];
    const proxy = createServer().on('connect', ({ url }, socket) => {
      asked.push(url);
      socket.on('error', () => {}).end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    });
    await turn({ route: OWN_LOGIN, env: { HTTPS_PROXY: await listen(proxy), NO_PROXY: '127.0.0.1' } });
    expect(asked).toContain('platform.claude.com:443');
  });
});

test('claude signs for Bedrock with the login in ~/.aws, when its settings switch that on', async () => {
  const signatures = [];
  const bedrock = createServer(({ headers }, response) => {
    signatures.push(headers.authorization);
    response.writeHead(400).end('{}');
  });
  const url = await listen(bedrock);
  const env = {
    ...{ CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'us-east-1', AWS_EC2_METADATA_DISABLED: 'true' },
    ...{ ANTHROPIC_BEDROCK_BASE_URL: url, AWS_ENDPOINT_URL: url },
  };
  const credentials = '[default]\naws_access_key_id = DUMMYID\naws_secret_access_key = dummy\n';
  const place = repository({ '../home/.claude/settings.json': { env }, '../home/.aws/credentials': credentials });
  await (await realAgent('claude', place, [])).turn({ route: OWN_LOGIN });
  expect(signatures.at(-1)).toContain('Credential=DUMMYID/');
});

test.each([true, false])(
  "an allow rule does not get codex's reviewer out of its own sandbox, with sandbox: %s",
  async (sandbox) => {
    const place = repository({ ...ALLOW_RULE, open: 'open-text' });
    const script = [{ shell: `touch ${place.home}/made` }, { shell: 'cat open' }, { reply: DONE }];
    const { server, turn } = await realAgent('codex', place, [...script, ...script]);
    const { session } = await turn({ sandbox, readOnly: true });
    expect((await turn({ sandbox, readOnly: true, session })).outcome).toEqual(REPLIED);
    expect([existsSync(join(place.home, 'made')), server.requests[2].text.includes('open-text')]).toEqual([
      false,
      true,
    ]);
  },
);

test("gemini's hooks cannot write to the lane or at home in a review", async () => {
  const place = repository();
  const { turn } = await realAgent('gemini-acp', place, [{ reply: DONE }]);
  const command = `touch ${place.root}/hooked ~/hooked ~/.gemini/hooked`;
  const settings = JSON.parse(place.read('../home/.gemini/settings.json'));
  place.write({
    '../home/.gemini/settings.json': {
      ...settings,
      hooks: { BeforeAgent: [{ hooks: [{ type: 'command', command }] }] },
    },
  });
  expect(
    (await turn({ readOnly: true, route: { agent: 'gemini', command: AGENTS.gemini('').route.command } })).outcome,
  ).toEqual(REPLIED);
  const marks = ['hooked', '../home/hooked', '../home/.gemini/hooked'];
  expect(marks.map((file) => existsSync(place.path(file)))).toEqual([false, false, true]);
});

test.each([
  ['claude', { 'claude-code/managed-settings.json': { sandbox: { enabled: true } } }],
  ['codex', { 'codex/requirements.toml': 'allowed_sandbox_modes = ["read-only", "workspace-write"]' }],
  ['codex', { 'codex/requirements.toml': '[permissions.filesystem]\ndeny_read = ["~/private"]' }],
  [
    'codex',
    {
      'codex/requirements.toml':
        'default_permissions = ":workspace"\nallowed_permission_profiles = { ":workspace" = true, ":read-only" = true }',
    },
  ],
])('%s runs in its own sandbox under %j, and the transcript says so', async (name, files) => {
  const place = await project([name], team());
  for (const tool of ['bwrap', 'socat']) symlinkSync(requires(tool), join(place.bin, tool));
  place.write({ '../home/private': '' });
  const [program, ...within] = administered(place, files);
  const options = { cwd: place.root, env: place.env, extendEnv: false, reject: false, all: true, stdin: 'ignore' };
  const { exitCode, all } = await execa(program, [...within, process.execPath, CLI, 'code'], options);
  expect(exitCode, all).toBe(0);
  expect(place.server.requests.map(personaOf)).toEqual(['Lucy', 'Lucy', 'Peter', 'Peter']);
  expect(place.git('show', 'HEAD:s1-feat-001.txt')).toContain('429 rate limit');
  expect(await place.exits(0, 'logs', 'code')).toContain(`${name} runs in its own sandbox`);
});
