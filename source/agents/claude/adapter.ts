import { prepareCaches } from '../../sandbox/toolchains.ts';
import type { TurnRequest } from '../agent.ts';
import { AgentProcess, type Launch } from '../cli/agent-process.ts';
import { cliAdapter, type SaveFile } from '../cli/cli-adapter.ts';
import { credentialOf, flag, plainPrompt, without } from '../cli/launch-options.ts';
import { copiedRules } from './copied-rules.ts';
import { LIST_RULES } from './protocol.ts';
import { ClaudeReader } from './reader.ts';

const READING_TOOLS = 'Read,Grep,Glob';
// The tools are named one by one, so that a new version cannot add one that starts a sub-agent, a timer or a worktree.
const EDITING_TOOLS = `${READING_TOOLS},Edit,Write,NotebookEdit,Bash,WebFetch,WebSearch,Skill,ToolSearch`;
export const STREAM_FLAGS = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
const SANDBOX = { enabled: true, allowUnsandboxedCommands: false, failIfUnavailable: true };
const NO_MCP_SERVERS = ['--strict-mcp-config'];
const NO_MCP_TOOLS = ['--disallowedTools', 'mcp__*'];
const OWN_LOGIN = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|CUSTOM_HEADERS)|CLAUDE_CODE_(OAUTH_|API_KEY_|USE_).*)$/;
const ALIASES = ['opus', 'sonnet', 'haiku'];

function claudeLaunch(request: TurnRequest, save: SaveFile, mcpFlags: string[]): Launch {
  const { route, instructions, schema, session } = request;
  return {
    args: [
      ...[...STREAM_FLAGS, '--include-partial-messages'],
      ...mcpFlags,
      ...(request.readOnly ? readingFlags(request) : editingFlags(request)),
      ...['--append-system-prompt-file', save('persona.md', instructions), '--json-schema', JSON.stringify(schema)],
      ...flag('--model', route.model),
      ...flag('--effort', route.effort),
      ...flag('--resume', session),
      ...route.args,
    ],
    env: {
      CLAUDE_CODE_MAX_RETRIES: '2',
      ...providerEnvironment(request),
      ...aliasEnvironment(route.models),
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
      // Lucy would write to the user's own memory folder, and Peter would read it.
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    },
    // Claude still prints its usage after this signal, and after no other.
    stopSignal: 'SIGINT',
  };
}

function readingFlags(request: TurnRequest): string[] {
  const settings = { disableAllHooks: true, ...settingsOf(request) };
  return ['--permission-mode', 'dontAsk', '--tools', READING_TOOLS, '--settings', JSON.stringify(settings)];
}

function editingFlags(request: TurnRequest): string[] {
  return [
    ...['--permission-mode', 'acceptEdits', '--permission-prompt-tool', 'stdio', '--tools', EDITING_TOOLS],
    ...['--allowedTools', request.sandbox === 'own' ? 'Bash' : 'Bash,WebFetch,WebSearch'],
    ...['--settings', JSON.stringify(settingsOf(request))],
  ];
}

function settingsOf(request: TurnRequest) {
  const { sandbox, readOnly, env } = request;
  const permissions = copiedRules(request);
  if (sandbox === 'none') return { permissions };
  // Sandboxes do not nest, so a lane's own settings must not turn Claude's on inside ours.
  if (sandbox === 'ours') return { permissions, sandbox: { enabled: false } };
  // Only macOS needs permission to open a port, since on Linux each command has a loopback of its own.
  const openings = !readOnly && {
    network: { allowLocalBinding: true },
    filesystem: { allowWrite: prepareCaches(env) },
  };
  return { permissions, sandbox: { ...SANDBOX, ...openings } };
}

function providerEnvironment(request: TurnRequest): Record<string, string> {
  const { baseUrl, tokenEnv } = request.route;
  const credential = credentialOf(request);
  if (credential === null) return request.env;
  const isOwnVariable = tokenEnv !== null && OWN_LOGIN.test(tokenEnv);
  const usual = baseUrl === null ? 'ANTHROPIC_API_KEY' : 'ANTHROPIC_AUTH_TOKEN';
  return {
    ...without(request.env, OWN_LOGIN),
    [isOwnVariable ? tokenEnv : usual]: credential,
    // Without this, a server or a key in the user's Claude settings would win over the route's.
    ...(baseUrl !== null && { ANTHROPIC_BASE_URL: baseUrl, CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '1' }),
  };
}

function aliasEnvironment(models: Record<string, string>): Record<string, string> {
  const known = Object.entries(models).filter(([alias]) => ALIASES.includes(alias));
  return Object.fromEntries(known.map(([alias, model]) => [`ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`, model]));
}

export const claudeAdapter = cliAdapter(async (request, emit, save) => {
  const run = async (mcpFlags: string[]) => {
    const agent = new AgentProcess(request, claudeLaunch(request, save, mcpFlags), emit);
    const reader = new ClaudeReader(request, emit, agent);
    // Its input stays open for the answers to its questions.
    const message = { role: 'user', content: plainPrompt(request.prompt) };
    for (const line of [LIST_RULES, { type: 'user', message }]) agent.send(`${JSON.stringify(line)}\n`);
    return { outcome: await agent.follow(reader), reader };
  };
  const { outcome, reader } = await run(request.readOnly ? NO_MCP_SERVERS : []);
  // The second try starts the administrator's MCP servers, but gives the reader none of their tools.
  return reader.needsManagedServers ? (await run(NO_MCP_TOOLS)).outcome : outcome;
});
