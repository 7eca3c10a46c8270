import { join } from 'node:path';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { agentFoldersOf } from '../../sandbox/agent-files.ts';
import { withHome } from '../../text/paths.ts';
import type { Cli } from '../cli/ask-cli.ts';
import { maybe } from '../cli/json.ts';
import type { AgentNeeds } from '../cli/needs.ts';
import { optionValues, settingsTextOf } from '../cli/settings-files.ts';

const text = maybe(z.string());
const provider = z.object({ env_key: text, env_http_headers: maybe(z.record(z.string(), z.string())) });
const settings = z.object({
  model_provider: text,
  model_providers: maybe(z.record(z.string(), provider)),
  sqlite_home: text,
  log_dir: text,
});

/** Each layer of Codex's config, weakest first. A project's own cannot choose a provider. */
function codexSettings({ route, env }: Cli) {
  const files = ['/etc/codex/config.toml', join(agentFoldersOf(env).codex, 'config.toml')];
  // Codex takes a value that is not TOML as a string.
  const overrides = [...optionValues(route.args, '-c'), ...optionValues(route.args, '--config')].map((pair) =>
    pair.replace(/=\s*([\w/.-]+)$/, '="$1"'),
  );
  const managed = ['/etc/codex/managed_config.toml', '/etc/codex/requirements.toml'];
  return [...files.map(settingsTextOf), ...overrides, ...managed.map(settingsTextOf)].flatMap((toml) => {
    try {
      return settings.parse(parse(toml));
    } catch {
      // Codex itself says what is wrong with it.
      return [];
    }
  });
}

export function providerOf(cli: Cli): string {
  return codexSettings(cli).findLast((layer) => layer.model_provider)?.model_provider ?? 'openai';
}

/** An administrator's requirements can come from OpenAI's servers, so only Codex can say whether it needs its own sandbox. */
export function codexNeeds(cli: Cli): AgentNeeds {
  const [layers, name] = [codexSettings(cli), providerOf(cli)];
  const tables = layers.flatMap((layer) => layer.model_providers?.[name] ?? []);
  const moved = [cli.env.CODEX_SQLITE_HOME, ...layers.flatMap((layer) => [layer.sqlite_home, layer.log_dir])];
  return {
    services: name.startsWith('amazon-bedrock') ? ['aws'] : [],
    variables: tables.flatMap(({ env_key = [], env_http_headers = {} }) =>
      Object.values(env_http_headers).concat(env_key),
    ),
    state: moved.flatMap((folder) => (folder ? withHome(folder, cli.env.HOME) : [])),
  };
}
