import { type Command, Option } from 'commander';
import { parseCommandString } from 'execa';
import type { ConfigChange } from '../../config/edit-config.ts';
import { changesUnder, type RouteTarget, routeChanges } from '../../config/edit-config.ts';
import { loadConfig } from '../../config/load-config.ts';
import { withStronger } from '../../config/resolve-route.ts';
import { AGENTS, type Config, providersOf } from '../../config/schema.ts';
import { UsageError } from '../../errors.ts';
import { PERSONAS } from '../../model/replies.ts';
import { example, projectOf } from '../command-line.ts';
import { hasTerminal, tell } from '../terminal.ts';
import { configureByMenu } from './route-menu.ts';
import { addTargetOptions, saveChanges } from './save-changes.ts';

export const commands = { configure: defineConfigure };

interface ConfigureFlags {
  persona?: RouteTarget;
  provider?: string;
  model?: string;
  effort?: string;
  fallback?: string[];
  agent?: string;
  command?: string;
  baseUrl?: string;
  tokenEnv?: string;
  dialect?: string;
  alias?: string[];
}

function defineConfigure(command: Command): void {
  addTargetOptions(command)
    .optionsGroup('Route a persona:')
    .addOption(new Option('--persona <name>', 'whose route to set').choices([...PERSONAS, 'default']))
    .option('--provider <name>', 'the provider to use, or to define')
    .option('--model <name>', 'a model, or one of the provider’s aliases')
    .option('--effort <level>', 'reasoning effort, such as high')
    .option('--fallback <providers...>', 'who takes over at a rate limit')
    .optionsGroup('Define the provider:')
    .addOption(new Option('--agent <kind>', 'the agent that it runs').choices(AGENTS))
    .option('--command <line>', 'the program to start, and its arguments')
    .option('--base-url <url>', 'the address of its API')
    .option('--token-env <variable>', 'the variable that holds its credential')
    .option('--dialect <dialect>', 'anthropic or openai, for the api agent')
    .option('--alias <alias=model...>', 'model aliases, such as opus=kimi-k2.6')
    .addHelpText(
      'after',
      example(
        'harness configure',
        'harness configure --persona peter --provider codex --effort high --fallback claude',
        'harness configure --provider mine --agent command --command ./my-agent',
      ),
    )
    .action(async (flags: ConfigureFlags) => {
      const changes = changesOf(loadConfig(projectOf(command)), flags);
      if (changes.length > 0) {
        await saveChanges(command, changes);
        if (flags.provider && onlyDefines(flags)) tellIfUnused(loadConfig(projectOf(command)), flags.provider);
      } else if (hasTerminal()) await configureByMenu(command);
      else
        throw new UsageError(
          'There is no terminal for the menu. Pass flags, such as --persona peter --provider codex.',
        );
    });
}

/** Defining a provider routes nobody to it, which "Saved" alone would hide. */
function tellIfUnused(config: Config, provider: string): void {
  const isUsed = [config, withStronger(config)].some((routes) =>
    PERSONAS.some((persona) => providersOf(routes, persona).includes(provider)),
  );
  if (!isUsed) tell(`No persona uses it yet. To make it the default: harness configure --provider ${provider}`);
}

function onlyDefines(flags: ConfigureFlags): boolean {
  const { persona, model, effort, fallback } = flags;
  return definitionOf(flags).length > 0 && !(persona || model || effort || fallback);
}

function changesOf(config: Config, flags: ConfigureFlags): ConfigChange[] {
  const { persona, provider, model, effort } = flags;
  const definition = definitionOf(flags);
  const fallback = flags.fallback?.flatMap((names) => names.split(','));
  const route = routeChanges(config, persona ?? 'default', { provider, model, effort, fallback });
  return onlyDefines(flags) ? definition : [...definition, ...route];
}

function definitionOf({
  provider,
  agent,
  command,
  baseUrl,
  tokenEnv,
  dialect,
  alias = [],
}: ConfigureFlags): ConfigChange[] {
  const path = ['providers', provider ?? ''];
  const words = command === undefined ? undefined : parseCommandString(command);
  const changes = changesUnder(path, { agent, command: words, base_url: baseUrl, token_env: tokenEnv, dialect });
  for (const pair of alias) {
    const [, name, model] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
    if (!name) throw new UsageError(`Expected --alias ALIAS=MODEL, and got "${pair}".`);
    changes.push([[...path, 'models', name], model]);
  }
  if (changes.length > 0 && !provider) throw new UsageError('Name the provider to define with --provider.');
  return changes;
}
