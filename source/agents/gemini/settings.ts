import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { agentFoldersOf } from '../../sandbox/agent-files.ts';
import type { TurnRequest } from '../agent.ts';
import type { Cli } from '../cli/ask-cli.ts';
import { listOf, maybe } from '../cli/json.ts';
import { without } from '../cli/launch-options.ts';
import { type AgentNeeds, isVariableOn } from '../cli/needs.ts';
import { settingsTextOf } from '../cli/settings-files.ts';

const SYSTEM_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';
const THROUGH_GOOGLE_CLOUD = ['vertex-ai', 'compute-default-credentials', 'cloud-shell'];

const sandbox = z.union([z.boolean(), z.string(), z.object({ enabled: z.boolean() }).transform((of) => of.enabled)]);
const settings = z.object({
  policyPaths: listOf(z.string()),
  tools: maybe(z.object({ sandbox: maybe(sandbox) })),
  security: maybe(
    z.object({ toolSandboxing: maybe(z.boolean()), auth: maybe(z.object({ selectedType: maybe(z.string()) })) }),
  ),
});

/** Each layer of Gemini's settings, weakest first. */
export function geminiSettings({ env, cwd }: Cli) {
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM_FOLDER, 'settings.json');
  const defaults = env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(system), 'system-defaults.json');
  const own = [agentFoldersOf(env).gemini, join(cwd, '.gemini')].map((folder) => join(folder, 'settings.json'));
  return [defaults, ...own, system].flatMap((file) => settings.safeParse(parse(settingsTextOf(file))).data ?? []);
}

export function geminiNeeds(cli: Cli): AgentNeeds {
  const layers = geminiSettings(cli);
  const last = <T>(of: (layer: (typeof layers)[number]) => T | undefined) =>
    layers.map(of).findLast((value) => value !== undefined);
  const env = { ...variablesInFile(cli), ...cli.env };
  const login = last((layer) => layer.security?.auth?.selectedType);
  const isInCloud = login ? THROUGH_GOOGLE_CLOUD.includes(login) : isVariableOn(env.GOOGLE_GENAI_USE_VERTEXAI);
  const sandboxes = {
    '--sandbox in its args': [...cli.route.command, ...cli.route.args].some((word) => /^(-s|--sandbox)$/.test(word)),
    GEMINI_SANDBOX: env.GEMINI_SANDBOX,
    'tools.sandbox in the Gemini settings': last((layer) => layer.tools?.sandbox),
    'security.toolSandboxing in the Gemini settings': last((layer) => layer.security?.toolSandboxing),
  };
  const [ownSandbox] = Object.entries(sandboxes).find(([, value]) => value && !isOff(String(value))) ?? [];
  return { services: isInCloud ? ['google'] : [], env, ownSandbox };
}

/** The environment overrules both `--sandbox` and the settings. The user's choice of a sandbox program is kept. */
export function sandboxed(sandbox: TurnRequest['sandbox'], env: Cli['env']): { flags: string[]; env: Cli['env'] } {
  if (sandbox !== 'own') return { flags: [], env: sandbox === 'ours' ? { ...env, GEMINI_SANDBOX: 'false' } : env };
  return { flags: ['--sandbox'], env: without(env, isOff(env.GEMINI_SANDBOX) ? /^(GEMINI_)?SANDBOX$/ : /^SANDBOX$/) };
}

function isOff(value = ''): boolean {
  return /^(false|0)$/i.test(value);
}

/** Gemini loads the first of these files that it finds. */
function variablesInFile({ env, cwd }: Cli): Cli['env'] {
  const files = [cwd, dirname(agentFoldersOf(env).gemini)].flatMap((folder) =>
    ['.gemini/.env', '.env'].map((name) => join(folder, name)),
  );
  const lines = (files.map(settingsTextOf).find(Boolean) ?? '').matchAll(
    /^(?:export )?((?:GEMINI|GOOGLE)_\w+) *= *["']?([^"'#\r\n]*)/gm,
  );
  return Object.fromEntries([...lines].map(([, name, value = '']) => [name, value.trim()]));
}
