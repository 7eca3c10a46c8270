import { basename } from 'node:path';
import { PERSONAS } from '../model/replies.ts';
import { BUILT_IN_AGENTS, type BuiltInAgent, isBuiltIn, providerNames, providerSettings } from './providers.ts';
import { routesOf } from './resolve-route.ts';
import type { Route } from './route.ts';
import type { Config } from './schema.ts';

/** The variables from which each agent takes its own credential. */
const AGENT_CREDENTIALS: Record<BuiltInAgent, string[]> = {
  claude: [
    'ANTHROPIC_API_KEY',
    'ANTHROPIC_AUTH_TOKEN',
    'ANTHROPIC_CUSTOM_HEADERS',
    'ANTHROPIC_FOUNDRY_API_KEY',
    'AWS_BEARER_TOKEN_BEDROCK',
    'CLAUDE_CODE_OAUTH_TOKEN',
    'CLAUDE_CODE_OAUTH_REFRESH_TOKEN',
  ],
  codex: ['OPENAI_API_KEY', 'CODEX_API_KEY', 'CODEX_ACCESS_TOKEN', 'AZURE_OPENAI_API_KEY'],
  gemini: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  opencode: ['OPENCODE_API_KEY', 'OPENCODE_CONFIG_CONTENT'],
};

/** OpenCode serves many vendors, and names a model `vendor/model`. */
export const VENDOR_CREDENTIALS = new Map([
  ['opencode', ['OPENCODE_API_KEY']],
  ['anthropic', ['ANTHROPIC_API_KEY']],
  ['openai', ['OPENAI_API_KEY']],
  ['google', ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY']],
  ['amazon-bedrock', ['AWS_BEARER_TOKEN_BEDROCK']],
  ['openrouter', ['OPENROUTER_API_KEY']],
  ['deepseek', ['DEEPSEEK_API_KEY']],
  ['moonshotai', ['MOONSHOT_API_KEY']],
  ['alibaba', ['DASHSCOPE_API_KEY']],
  ['groq', ['GROQ_API_KEY']],
  ['mistral', ['MISTRAL_API_KEY']],
  ['xai', ['XAI_API_KEY']],
]);
const VENDOR_VARIABLES = [...VENDOR_CREDENTIALS.values()].flat();

/** Every variable that holds some provider's credential, or the ntfy server's. */
export function credentialVariables(config: Config): Set<string> {
  const named = providerNames(config).flatMap((name) => providerSettings(config, name).token_env ?? []);
  if (config.notify.token_env) named.push(config.notify.token_env);
  return new Set([...Object.values(AGENT_CREDENTIALS).flat(), ...VENDOR_VARIABLES, ...named]);
}

/** The credential variables that this route's process may see. */
export function credentialsFor(config: Config, route: Route): string[] {
  const own = ownCredentials(route);
  const picksItsOwnVendor = agentBehind(route) === 'opencode' && !route.model && !route.baseUrl && !route.tokenEnv;
  if (!picksItsOwnVendor) return own;
  // Its adapter finds the vendor that the user chose, and drops the other keys. A gateway's key is no vendor's.
  const ofGateways = PERSONAS.flatMap((persona) => routesOf(config, persona))
    .filter(({ provider }) => config.providers[provider]?.base_url)
    .map(({ tokenEnv }) => tokenEnv);
  return [...own, ...VENDOR_VARIABLES.filter((name) => !ofGateways.includes(name))];
}

function ownCredentials(route: Route): string[] {
  if (route.tokenEnv) return [route.tokenEnv];
  const agent = agentBehind(route);
  // An agent's own key never goes to another address, unless `token_env` names it.
  if (!agent || route.baseUrl) return [];
  const vendor = agent === 'opencode' ? VENDOR_CREDENTIALS.get(route.model?.split('/')[0] ?? '') : undefined;
  return [...AGENT_CREDENTIALS[agent], ...(vendor ?? [])];
}

/** An ACP provider is often a known agent in another mode, such as `gemini --acp`. */
export function agentBehind({ agent, command }: Route): BuiltInAgent | undefined {
  if (agent !== 'acp') return isBuiltIn(agent) ? agent : undefined;
  const [program = '', script = ''] = command.filter((word) => !word.startsWith('-')).map((word) => basename(word));
  return BUILT_IN_AGENTS.find((name) => program.startsWith(name) || script.startsWith(name));
}

export const CLOUD_SWITCHES = ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'];

/** A forge's token, and the variables that are or could be it. */
export interface HiddenToken {
  value: string;
  variables: string[];
}

export function withoutToken(env: Record<string, string>, token: HiddenToken | null): Record<string, string> {
  return token ? Object.fromEntries(Object.entries(env).filter(([name]) => !token.variables.includes(name))) : env;
}
