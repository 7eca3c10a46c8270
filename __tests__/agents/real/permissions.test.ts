// What an agent may do on a machine as people have it: with their own settings, an administrator's, and a sandbox.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { repository, scratch } from '../../support/scratch.ts';
import { requires } from '../../support/tools.ts';
import { DONE } from '../streams/turn.ts';
import { administered, CODEX_QUIET, realAgent } from './agents.ts';
import { installed } from './offline.mjs';
import { project } from './project.ts';
import { personaOf, team } from './team.mjs';

const REPLIED = { kind: 'replied', reply: DONE };
const call = (name, input) => ({ tool: { name, input } });
const writing = (place, files) => files.map((file) => ({ write: { path: place.path(file), content: 'written\n' } }));
const existing = (place, files) => files.filter((file) => existsSync(place.path(file)));

async function doctor(place, name, within) {
  const command = [...within, installed(name)];
  place.write({ 'harness.yaml': { providers: { [name]: { command } }, default: { provider: name } } });
  return (await place.harness('doctor', '--no-call')).stdout;
}

describe('claude', () => {
  test("writes the project's dotfiles and not the user's, reads a dependency outside the lane, and uses a skill", async () => {
    const place = repository({
      '.claude/skills/release/SKILL.md':
        '---\nname: release\ndescription: Releases\nallowed-tools: Write\n---\nskill-text',
      '../home/go/pkg/mod/dep/dep.go': 'dependency-text',
    });
    const files = ['.npmrc', '.husky/pre-commit', '.vscode/settings.json', '.pre-commit-config.yaml'];
    const { server, turn } = await realAgent('claude', place, [
      ...writing(place, files),
      { shell: 'echo a > .yarnrc.yml' },
      { shell: 'mkdir -p .devcontainer && echo a > .devcontainer/Dockerfile' },
      { shell: `echo a > ${place.home}/.zshrc` },
      call('Read', { file_path: join(place.home, 'go/pkg/mod/dep/dep.go') }),
      call('Grep', { pattern: 'dependency', path: join(place.home, 'go') }),
      call('Skill', { skill: 'release' }),
      { reply: DONE },
    ]);
    const { outcome, results, notices } = await turn();
    expect([outcome, notices]).toEqual([REPLIED, [expect.stringContaining('.zshrc is outside the project')]]);
    expect(results.filter(({ ok }) => !ok)).toHaveLength(1);
    const all = [...files, '.yarnrc.yml', '.devcontainer/Dockerfile'];
    expect(existing(place, [...all, '../home/.zshrc'])).toEqual(all);
    expect(server.requests.at(-1).text).toMatch(/dependency-text.*skill-text/);
  });

  test("keeps to the user's deny and ask rules, writes nothing outside the lane, and shows each refusal", async () => {
    const permissions = {
      deny: ['Edit(.npmrc)', 'Read(~/private/**)', 'Bash(touch:*)'],
      ask: ['Edit(.vscode/**)', 'Bash(mkdir:*)'],
    };
    const place = repository({ '../home/.claude/settings.json': { permissions }, '../home/private/a': 'private-text' });
    symlinkSync(place.home, place.path('.idea'));
    symlinkSync(join(place.home, 'missing'), place.path('.bashrc'));
    const files = [
      '.npmrc',
      '.vscode/a.json',
      '../beside.txt',
      '.idea/a.xml',
      '.bashrc',
      '.git/hooks/pre-commit',
      '.claude/settings.json',
    ];
    const steps = [
      ...writing(place, files),
      call('Read', { file_path: join(place.home, 'private/a') }),
      { shell: 'touch touched' },
      { shell: 'echo a > .yarnrc && mkdir made' },
    ];
    const { server, turn } = await realAgent('claude', place, [...steps, { reply: DONE }]);
    const { outcome, results, notices } = await turn();
    expect(outcome).toEqual(REPLIED);
    expect(results.map(({ ok }) => ok)).toEqual(steps.map(() => false));
    expect(existing(place, [...files, 'touched', 'made'])).toEqual([]);
    expect(server.requests.at(-1).text).not.toContain('private-text');
    expect(results[0].output).toContain('denied by your permission settings');
    expect(notices.join('\n')).toMatch(
      /Write\. The Claude settings ask.*beside\.txt is outside the project.*touch touched/s,
    );
  });

  test('ignored guides and deny rules reach Lucy, and nobody gets a memory folder', async () => {
    const place = await project(['claude'], team());
    place.write({ '.gitignore': '.claude\n' });
    place.commit('Ignore');
    place.write({
      '.claude/CLAUDE.md': 'guide-text',
      '.claude/rules/style/tabs.md': 'rule-text',
      '.claude/settings.local.json': { permissions: { deny: ['Edit'] } },
    });
    await place.exits(0, 'code');
    const lucy = place.server.requests.find((request) => personaOf(request) === 'Lucy');
    expect(['guide-text', 'rule-text'].filter((text) => !lucy.text.includes(text))).toEqual([]);
    expect(['Bash', 'Edit'].filter((tool) => lucy.tools.includes(tool))).toEqual(['Bash']);
    expect(place.git('ls-files', '.claude')).toBe('');
    expect(place.server.requests.filter(({ text }) => /\/memory\b/.test(text))).toHaveLength(0);
    expect(readdirSync(join(place.home, '.claude'), { recursive: true }).join('\n')).not.toMatch(/\/memory$/m);
  });

  test("reviews under an administrator's MCP servers, with none of their tools", async () => {
    const place = repository();
    const mcpServers = { office: { command: process.execPath, args: [join(import.meta.dirname, 'mcp-server.mjs')] } };
    const within = administered(place, { 'claude-code/managed-mcp.json': { mcpServers } });
    const { server, turn } = await realAgent('claude', place, [{ reply: DONE }]);
    expect((await turn({ readOnly: true, within })).outcome).toEqual(REPLIED);
    await turn({ within });
    expect(server.requests.map(({ text }) => text.includes('mcp__office__send'))).toEqual([false, true]);
  });

  test.each([
    [{ permissions: { deny: ['Bash'] } }, "An administrator's settings deny Bash."],
    [{ permissions: { ask: ['Bash(node:*)'] } }, 'want a person to approve Bash(node:*).'],
    [{ allowManagedPermissionRulesOnly: true }, 'they allow no Bash command.'],
  ])('under the managed settings %j, the shell is refused and doctor says why', async (settings, words) => {
    const place = repository();
    const within = administered(place, { 'claude-code/managed-settings.json': settings });
    const script = [{ shell: `node -e "fs.writeFileSync('ran.txt', '')"` }, { reply: DONE }];
    const { turn } = await realAgent('claude', place, script);
    const { outcome, notices } = await turn({ within });
    expect([outcome, existing(place, ['ran.txt'])]).toEqual([REPLIED, []]);
    expect(notices).toEqual([expect.stringContaining('Permission denied: Bash.')]);
    expect(await doctor(place, 'claude', within)).toContain(words);
  });
});

test('codex, where an administrator allows no edits, spends nothing on one, and doctor says why', async () => {
  const place = repository();
  const within = administered(place, { 'codex/requirements.toml': 'allowed_sandbox_modes = ["read-only"]' });
  const { server, turn } = await realAgent('codex', place, [{ reply: DONE }]);
  const { outcome } = await turn({ within });
  expect(outcome).toMatchObject({ failure: 'missing', message: expect.stringContaining('administrator') });
  expect(server.requests).toEqual([]);
  expect(await doctor(place, 'codex', within)).toMatch(/^warn +agent +codex: .*no workspace-write sandbox/m);
});

test.each([false, true])("gemini keeps to the user's own policy, with readOnly %s", async (readOnly) => {
  const policy = `rule = [
    { toolName = "run_shell_command", commandPrefix = "touch", decision = "deny", priority = 100 },
    { toolName = "read_file", argsPattern = "private", decision = "deny", priority = 100 },
    { toolName = "write_file", decision = "allow", priority = 999 },
  ]`;
  const place = repository({ '../home/.gemini/policies/own.toml': policy, private: 'private-text', open: 'open-text' });
  const { server, turn } = await realAgent('gemini', place, [
    ...['private', 'open'].map((file) => call('read_file', { file_path: place.path(file) })),
    ...writing(place, ['written']),
    { shell: 'touch touched' },
    { shell: 'mkdir made' },
    { reply: DONE },
  ]);
  expect((await turn({ readOnly })).outcome).toEqual(REPLIED);
  expect(server.requests.at(-1).text.match(/(private|open)-text/g)).toEqual(['open-text']);
  expect(existing(place, ['written', 'touched', 'made'])).toEqual(readOnly ? [] : ['written', 'made']);
});

test("opencode, as a reader, keeps to the user's deny rules", async () => {
  const config = '\uFEFF// Mine\r\n{ "permission": { "read": { "*private": "deny" }, }, }\r\n';
  const place = repository({
    '../home/.config/opencode/opencode.jsonc': config,
    private: 'private-text',
    open: 'open-text',
  });
  const reads = ['private', 'open'].map((file) => call('read', { filePath: place.path(file) }));
  const { server, turn } = await realAgent('opencode', place, [...reads, { reply: DONE }]);
  expect((await turn({ readOnly: true })).outcome).toEqual(REPLIED);
  expect(server.requests.at(-1).text.match(/(private|open)-text/g)).toEqual(['open-text']);
});

test('codex opens its caches, and still not what an administrator hides', async () => {
  const place = repository({ '../home/.cache/private': 'private-text', '../home/.cache/open': 'open-text' });
  const requirements = `[permissions.filesystem]\ndeny_read = ["${place.home}/.cache/private"]`;
  const within = administered(place, { 'codex/requirements.toml': requirements });
  const script = [{ shell: 'cd ~/.cache; cat private open; touch made' }, { reply: DONE }];
  const { server, turn } = await realAgent('codex', place, script);
  expect((await turn({ within, sandbox: true })).outcome).toEqual(REPLIED);
  expect(server.requests.at(-1).text.match(/(private|open)-text/g)).toEqual(['open-text']);
  expect(existsSync(join(place.home, '.cache/made'))).toBe(true);
});

/** A company's proxy, with an npm registry of one package behind it under any name. */
async function startProxy() {
  const { base } = scratch({ 'package.json': { name: 'tiny', version: '1.0.0' } });
  const tarball = execFileSync('tar', ['czf', '-', 'project'], { cwd: base });
  const version = { name: 'tiny', version: '1.0.0', dist: { tarball: 'http://mirror.test/tiny.tgz' } };
  const listing = JSON.stringify({ name: 'tiny', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } });
  const hosts = new Set();
  const proxy = createServer(({ url, headers }, response) => {
    hosts.add(headers.host);
    response.end(url.endsWith('.tgz') ? tarball : listing);
  });
  proxy.on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    proxy.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  return { hosts, url: `http://127.0.0.1:${proxy.address().port}` };
}

const USES_A_PORT = `const server = require('node:http').createServer((_, response) => response.end()).listen(0, async () => {
  await fetch('http://localhost:' + server.address().port);
  require('node:fs').writeFileSync('served.txt', '');
  process.exit();
});`;

test.for(['claude', 'codex'])('in its sandbox, %s installs a package, fills a cache and opens a port', async (name) => {
  const place = repository({
    'package.json': {},
    'port.js': USES_A_PORT,
    '../home/.npmrc': 'registry=http://mirror.test/\naudit=false\nfetch-retries=0\n',
    '../home/own/.keep': '',
  });
  const tools = name === 'claude' && process.platform === 'linux' ? ['bwrap', 'socat'] : [];
  for (const tool of tools) symlinkSync(requires(tool), join(place.bin, tool));
  const proxy = await startProxy();
  const { turn } = await realAgent(name, place, [
    { shell: 'npm install tiny; node port.js; mkdir ~/.cache/go-build ~/own/made ~/elsewhere' },
    ...(name === 'claude' ? [{ shell: 'npm view tiny --registry http://stranger.test/' }] : []),
    { reply: DONE },
  ]);
  place.write({
    '../home/.codex/config.toml': `${CODEX_QUIET}sandbox_workspace_write.writable_roots = ["${place.home}/own"]`,
    '../home/.claude/settings.json': { sandbox: { filesystem: { allowWrite: ['~/own'] } } },
  });
  const env = { HTTP_PROXY: proxy.url, NO_PROXY: '127.0.0.1,localhost', npm_config_offline: 'false' };
  const { outcome, results, notices } = await turn({ sandbox: true, env });
  expect(outcome).toEqual(REPLIED);
  const made = [
    'node_modules/tiny',
    'served.txt',
    '../home/.npm/_cacache',
    '../home/.cache/go-build',
    '../home/own/made',
  ];
  expect(existing(place, [...made, '../home/elsewhere']), results[0]?.output).toEqual(made);
  expect([...proxy.hosts]).toEqual(['mirror.test']);
  if (name === 'claude') expect(notices.join()).toContain('stranger.test is no package registry');
});
