import type { Cli } from '../cli/ask-cli.ts';
import { type AgentNeeds, isOn, type Service } from '../cli/needs.ts';
import { claudeSettings } from './settings.ts';

const SWITCHES: Record<string, Service> = {
  CLAUDE_CODE_USE_BEDROCK: 'aws',
  CLAUDE_CODE_USE_MANTLE: 'aws',
  CLAUDE_CODE_USE_ANTHROPIC_AWS: 'aws',
  CLAUDE_CODE_USE_VERTEX: 'google',
  CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD: 'google',
  CLAUDE_CODE_USE_FOUNDRY: 'azure',
};

export function claudeNeeds(cli: Cli): AgentNeeds {
  const layers = claudeSettings(cli);
  const env: Cli['env'] = Object.assign({}, cli.env, ...layers.map((layer) => layer.env));
  const isRequired = layers.findLast(({ sandbox }) => sandbox?.enabled !== undefined)?.sandbox?.enabled;
  return {
    services: Object.entries(SWITCHES).flatMap(([name, service]) => (isOn(env[name]) ? [service] : [])),
    env,
    state: env.CLAUDE_CODE_TMPDIR ? [env.CLAUDE_CODE_TMPDIR] : [],
    ownSandbox: isRequired ? 'sandbox.enabled in the Claude settings' : undefined,
  };
}
