import { resolve } from 'node:path';
import { FileError } from '../errors.ts';
import type { Project } from '../storage/project.ts';
import { withHome } from '../text/paths.ts';
import { isFile } from '../text/read-text.ts';
import { findProgram } from './find-program.ts';
import { isSettings, type KeyPath, type Settings, valueAt } from './key-paths.ts';
import { CONFIG_FILE, type Layer, type LayerOptions, layerFiles, readLayers } from './layers.ts';
import { BUILT_IN_AGENTS } from './providers.ts';
import { referenceFaults } from './reference-faults.ts';
import { PROVIDER_SPECIFIC } from './resolve-route.ts';
import { type Config, configSchema } from './schema.ts';
import { locate } from './shape-problems.ts';

const SCRIPT = /\/|\.([cm]?[jt]s|py|rb|sh)$/;

export function loadConfig(project: Project, options: LayerOptions = {}): Config {
  const config = combineLayers(readLayers(project, options));
  return withCommandsAnchored(withDefaultProvider(config, options.env ?? process.env), project.root);
}

export function withCommandsAnchored(config: Config, root: string): Config {
  const providers = Object.entries(config.providers).map(([name, provider]) => [
    name,
    provider.command ? { ...provider, command: anchorCommand(provider.command, root) } : provider,
  ]);
  return { ...config, providers: Object.fromEntries(providers) };
}

export function withDefaultProvider(config: Config, env: NodeJS.ProcessEnv): Config {
  const provider =
    config.default.provider ??
    BUILT_IN_AGENTS.find((name) => config.providers[name]?.command || findProgram(name, env));
  return provider ? { ...config, default: { ...config.default, provider } } : config;
}

/** Every file that is read if it exists. */
export function configFiles(project: Project, file?: string | null): string[] {
  return Object.values(layerFiles(project, file));
}

export function combineLayers(layers: Layer[], faultsOf = referenceFaults): Config {
  const config = configSchema.parse(layers.map((layer) => layer.settings).reduce(merge, {}));
  const problems = faultsOf(config).map((fault) =>
    locate(layerOf(layers, fault.path) ?? { origin: CONFIG_FILE, lineOf: () => null }, fault),
  );
  if (problems.length > 0) throw new FileError(problems);
  return config;
}

/** The layer that has the last word on this key. */
export function layerOf(layers: Layer[], path: KeyPath): Layer | undefined {
  return layers.findLast((layer) => valueAt(layer.settings, path) !== undefined);
}

/** Sections merge key by key, and lists are replaced. A route that changes provider leaves its old model behind. */
function merge(earlier: Settings, later: Settings): Settings {
  const isRerouted = typeof earlier.provider === 'string' && (later.provider ?? earlier.provider) !== earlier.provider;
  const merged = new Map(Object.entries(earlier));
  if (isRerouted) for (const key of PROVIDER_SPECIFIC) merged.delete(key);
  for (const [key, value] of Object.entries(later)) {
    const before = merged.get(key);
    merged.set(key, isSettings(before) && isSettings(value) ? merge(before, value) : value);
  }
  return Object.fromEntries(merged);
}

/** Agents start in a lane, where a relative program or script would be missing, or be Lucy's to edit. */
function anchorCommand(command: string[], root: string): string[] {
  const firstOperand = command.findIndex((word, index) => index > 0 && !word.startsWith('-'));
  return command.map((word, index) => {
    const path = resolve(root, withHome(word));
    if (index === 0) return word.includes('/') ? path : word;
    const mayBeScript = index === firstOperand && SCRIPT.test(word);
    return mayBeScript && isFile(path) ? path : word;
  });
}
