import type { AgentKind, Config } from './schema.ts';

type Provider = Config['providers'][string];

/** The agents that need no configuration, in order of preference, with the npm package of each. */
export const AGENT_PACKAGES = {
  claude: '@anthropic-ai/claude-code',
  codex: '@openai/codex',
  opencode: 'opencode-ai',
  gemini: '@google/gemini-cli',
} satisfies Partial<Record<AgentKind, string>>;
export type BuiltInAgent = keyof typeof AGENT_PACKAGES;
export const BUILT_IN_AGENTS = Object.keys(AGENT_PACKAGES) as BuiltInAgent[];

/** Anthropic-compatible services. They name no model, since model names go out of date. */
const PRESETS: Record<string, Provider> = {
  qwen: {
    agent: 'claude',
    base_url: 'https://dashscope-intl.aliyuncs.com/apps/anthropic',
    token_env: 'DASHSCOPE_API_KEY',
  },
  kimi: { agent: 'claude', base_url: 'https://api.moonshot.ai/anthropic', token_env: 'MOONSHOT_API_KEY' },
  deepseek: { agent: 'claude', base_url: 'https://api.deepseek.com/anthropic', token_env: 'DEEPSEEK_API_KEY' },
};

const KNOWN = new Map<string, Provider>([
  ...BUILT_IN_AGENTS.map((agent): [string, Provider] => [agent, { agent }]),
  ...Object.entries(PRESETS),
]);

export function isBuiltIn(name: string): name is BuiltInAgent {
  return Object.hasOwn(AGENT_PACKAGES, name);
}

export function providerNames(config: Config): string[] {
  return [...new Set([...KNOWN.keys(), ...Object.keys(config.providers)])];
}

/** The user's settings on top of the preset of that name, unless they gave the name to another kind of agent. */
export function providerSettings(config: Config, name: string): Provider {
  const [preset, own] = [KNOWN.get(name), config.providers[name]];
  const isRedefined = own?.agent !== undefined && own.agent !== preset?.agent;
  return isRedefined ? own : { ...preset, ...own };
}

interface Traits {
  /** Whether tokens are known after each request. If not, a cap applies between turns. */
  liveUsage: boolean;
  reportsCost: boolean;
  canEdit: boolean;
  /** Whether it has a sandbox of its own, which `sandbox: true` uses in place of ours. */
  sandbox: boolean;
}

export const TRAITS: Record<AgentKind, Traits> = {
  claude: { liveUsage: true, reportsCost: true, canEdit: true, sandbox: true },
  codex: { liveUsage: true, reportsCost: false, canEdit: true, sandbox: true },
  opencode: { liveUsage: true, reportsCost: true, canEdit: true, sandbox: false },
  gemini: { liveUsage: true, reportsCost: false, canEdit: true, sandbox: true },
  acp: { liveUsage: false, reportsCost: false, canEdit: true, sandbox: false },
  // It runs no commands and writes nothing, so there is nothing to confine.
  api: { liveUsage: true, reportsCost: false, canEdit: false, sandbox: true },
  command: { liveUsage: true, reportsCost: false, canEdit: true, sandbox: false },
};
