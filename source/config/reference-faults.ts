import { PLACEHOLDERS, placeholdersIn } from './commit-message.ts';
import { dotted, type KeyPath, suggest } from './key-paths.ts';
import { isGuessable, MAKE_A_NAME, splitAddress } from './ntfy-topic.ts';
import { providerNames, providerSettings } from './providers.ts';
import { AGENTS, type Config } from './schema.ts';
import type { SettingFault } from './shape-problems.ts';

/** What can only be judged once the layers are combined. */
export function referenceFaults(config: Config): SettingFault[] {
  return [...incompleteProviders(config), ...wrongNames(config)];
}

export function wrongNames(config: Config): SettingFault[] {
  return [
    ...unknownProviders(config),
    ...misplacedStronger(config),
    ...repeatedGates(config),
    ...unknownPlaceholders(config),
    ...guessableTopic(config),
  ];
}

export function incompleteProviders(config: Config): SettingFault[] {
  return Object.keys(config.providers).flatMap((name) => {
    const { agent, command, dialect } = providerSettings(config, name);
    const lacks = (key: string, fix: string) => [
      { path: ['providers', name], message: `the provider "${name}" has no "${key}"`, fix },
    ];
    if (!agent) return lacks('agent', `Add one of ${AGENTS.join(', ')}`);
    if (agent === 'api' && !dialect) return lacks('dialect', 'Add anthropic or openai');
    const needsCommand = agent === 'acp' || agent === 'command';
    return needsCommand && !command ? lacks('command', 'Add the program to start, such as [./my-agent]') : [];
  });
}

function unknownProviders(config: Config): SettingFault[] {
  const known = providerNames(config);
  const check = (path: KeyPath, name: string | undefined): SettingFault[] => {
    if (name === undefined || known.includes(name)) return [];
    const fix = `${suggest(name, known)}, or add it under "providers"`;
    return [{ path, message: `${dotted(path)} names the unknown provider "${name}"`, fix }];
  };
  const checkRoute = (path: KeyPath, { provider, fallback = [] }: Config['default']) => [
    ...check([...path, 'provider'], provider),
    ...fallback.flatMap((name, index) => check([...path, 'fallback', index], name)),
  ];
  return [
    ...checkRoute(['default'], config.default),
    ...Object.entries(config.personas).flatMap(([persona, route]) => checkRoute(['personas', persona], route)),
    ...checkRoute(['personas', 'lucy', 'stronger'], config.personas.lucy?.stronger ?? {}),
  ];
}

function misplacedStronger({ personas }: Config): SettingFault[] {
  return Object.entries(personas)
    .filter(([persona, { stronger }]) => stronger && persona !== 'lucy')
    .map(([persona]) => ({
      path: ['personas', persona, 'stronger'],
      message: 'only Lucy can have a "stronger" route',
      fix: `Remove it, or set personas.${persona}.model`,
    }));
}

function repeatedGates({ gates = [] }: Config): SettingFault[] {
  return gates.flatMap(({ name }, index) =>
    gates.findIndex((gate) => gate.name === name) < index
      ? [{ path: ['gates', index], message: `two gates are named "${name}"`, fix: 'Rename one' }]
      : [],
  );
}

function unknownPlaceholders({ commit_message }: Config): SettingFault[] {
  return placeholdersIn(commit_message)
    .filter((name) => !PLACEHOLDERS.includes(name))
    .map((name) => ({
      path: ['commit_message'],
      message: `commit_message has the unknown placeholder {${name}}`,
      fix: suggest(name, PLACEHOLDERS),
    }));
}

function guessableTopic({ notify: { ntfy, token_env } }: Config): SettingFault[] {
  if (!ntfy || token_env || !isGuessable(splitAddress(ntfy).name)) return [];
  const message = 'the name in notify.ntfy could be guessed, and whoever knows it can press the buttons';
  return [{ path: ['notify', 'ntfy'], message, fix: `${MAKE_A_NAME}, or first set notify.token_env` }];
}
