import { join, resolve } from 'node:path';
import { z } from 'zod';
import { agentFoldersOf } from '../../sandbox/agent-files.ts';
import type { Cli } from '../cli/ask-cli.ts';
import { listOf, maybe, parseLine } from '../cli/json.ts';
import { type AgentNeeds, isVariableOn, type Service } from '../cli/needs.ts';
import { entriesOf, optionValues, settingsTextOf } from '../cli/settings-files.ts';

const MANAGED_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

const settings = z.object({
  env: maybe(z.record(z.string(), z.coerce.string())),
  sandbox: maybe(z.object({ enabled: maybe(z.boolean()) })),
  permissions: maybe(z.object({ deny: listOf(z.string()), ask: listOf(z.string()) })),
});

/** Each layer of settings that is a file, weakest first, under the name that Claude gives its source. */
export function claudeSettings({ route, env, cwd }: Cli) {
  const folder = agentFoldersOf(env).claude;
  const texts = {
    userSettings: [settingsTextOf(join(folder, 'settings.json'))],
    projectSettings: [settingsTextOf(join(cwd, '.claude/settings.json'))],
    localSettings: [settingsTextOf(join(cwd, '.claude/settings.local.json'))],
    flagSettings: optionValues(route.args, '--settings').map((value) => settingsTextOf(resolve(cwd, value)) || value),
    policySettings: [
      join(MANAGED_FOLDER, 'managed-settings.json'),
      ...entriesOf(join(MANAGED_FOLDER, 'managed-settings.d')).filter((file) => file.endsWith('.json')),
      // Claude keeps what it last fetched from the user's organisation here.
      join(folder, 'remote-settings.json'),
    ].map(settingsTextOf),
  };
  return Object.entries(texts).flatMap(([source, layers]) =>
    layers.flatMap((text) => parseLine(settings, text) ?? []).map((layer) => ({ source, ...layer })),
  );
}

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
    services: Object.entries(SWITCHES).flatMap(([name, service]) => (isVariableOn(env[name]) ? [service] : [])),
    env,
    state: env.CLAUDE_CODE_TMPDIR ? [env.CLAUDE_CODE_TMPDIR] : [],
    ownSandbox: isRequired ? 'sandbox.enabled in the Claude settings' : undefined,
  };
}
