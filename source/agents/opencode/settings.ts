import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { agentFoldersOf } from '../../sandbox/agent-files.ts';
import { inHome } from '../../text/paths.ts';
import type { Cli } from '../cli/ask-cli.ts';
import { foldersDownTo } from '../cli/copies.ts';
import { maybe } from '../cli/json.ts';
import { settingsTextOf } from '../cli/settings-files.ts';

const MANAGED_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/opencode' : '/etc/opencode';

const patterns = z.union([z.string().transform((action) => ({ '*': action })), z.record(z.string(), z.string())]);
const permission = z.union([
  z.string().transform((action) => ({ '*': { '*': action } })),
  z.record(z.string(), patterns),
]);
const settings = z.object({
  model: maybe(z.string()),
  provider: maybe(z.record(z.string(), z.looseObject({ npm: maybe(z.string()) }))),
  enabled_providers: maybe(z.array(z.string())),
  disabled_providers: maybe(z.array(z.string())),
  permission: maybe<z.ZodType<Record<string, Record<string, string>>>>(permission),
});

/** Each layer of OpenCode's config, weakest first, apart from those that it fetches from an organisation. */
export function opencodeSettings({ env, cwd }: Cli) {
  const filesIn = (folder: string) => ['opencode.json', 'opencode.jsonc'].map((name) => join(folder, name));
  const config = agentFoldersOf(env).opencodeConfig;
  const project = foldersDownTo(cwd);
  const own = [
    ...[join(config, 'config.json'), ...filesIn(config), env.OPENCODE_CONFIG ?? ''],
    ...project.flatMap(filesIn),
    ...[...project, inHome(env)].flatMap((folder) => filesIn(join(folder, '.opencode'))),
    ...(env.OPENCODE_CONFIG_DIR ? filesIn(env.OPENCODE_CONFIG_DIR) : []),
  ];
  const texts = [
    ...[...own.map(settingsTextOf), env.OPENCODE_CONFIG_CONTENT ?? '', ...filesIn(MANAGED_FOLDER).map(settingsTextOf)],
    `{ "permission": ${env.OPENCODE_PERMISSION || '{}'} }`,
  ];
  return texts.flatMap((text) => {
    const layer = settings.safeParse(parse(text)).data;
    return layer ? [{ ...layer, text }] : [];
  });
}
