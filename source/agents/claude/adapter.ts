import type { TurnRequest } from '../agent.ts';
import { AgentProcess, type Launch } from '../cli/agent-process.ts';
import { cliAdapter, type SaveFile } from '../cli/cli-adapter.ts';
import { credentialOf, flag, plainPrompt, without } from '../cli/launch-options.ts';
import { ClaudeReader } from './reader.ts';

const READING_TOOLS = 'Read,Grep,Glob';
// Listed one by one, so that no tool which starts a sub-agent, a timer or a worktree comes in with a new version.
const EDITING_TOOLS = `${READING_TOOLS},Edit,Write,NotebookEdit,Bash,WebFetch,WebSearch,Skill,ToolSearch`;
const SANDBOX = { enabled: true, allowUnsandboxedCommands: false, failIfUnavailable: true };
const OWN_LOGIN = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|CUSTOM_HEADERS)|CLAUDE_CODE_(OAUTH_|API_KEY_|USE_).*)$/;
const ALIASES = ['opus', 'sonnet', 'haiku'];

function claudeLaunch(request: TurnRequest, save: SaveFile): Launch {
  const { route, instructions, schema, session } = request;
  return {
    args: [
      ...['-p', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
      ...permissions(request),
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
    },
    // The one signal after which it still prints its usage.
    stopSignal: 'SIGINT',
  };
}

function permissions({ readOnly, sandbox }: TurnRequest): string[] {
  const settings = JSON.stringify({ ...(readOnly && { disableAllHooks: true }), ...(sandbox && { sandbox: SANDBOX }) });
  const allowed = sandbox ? 'Bash' : 'Bash,WebFetch,WebSearch';
  return readOnly
    ? ['--permission-mode', 'dontAsk', '--tools', READING_TOOLS, '--strict-mcp-config', '--settings', settings]
    : ['--permission-mode', 'acceptEdits', '--tools', EDITING_TOOLS, '--allowedTools', allowed, '--settings', settings];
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

export const claudeAdapter = cliAdapter((request, emit, save) => {
  const agent = new AgentProcess(request, claudeLaunch(request, save), emit);
  agent.closeInput(plainPrompt(request.prompt));
  return agent.follow(new ClaudeReader(request, emit, agent));
});
