import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { FileError } from '../errors.ts';
import { type Project, userFolders } from '../storage/project.ts';
import { fileOrSpare } from '../storage/spare.ts';
import { isSettings, type KeyPath, nest, type Settings, typedValue, valueAt } from './key-paths.ts';
import { parseYaml, readConfigText } from './read-yaml.ts';
import { type SettingsSource, shapeProblems } from './shape-problems.ts';

export const CONFIG_FILE = 'harness.yaml';
const VARIABLE_PREFIX = 'HARNESS__';
const DEEPEST = 10;

/** One file or variable, checked against the schema, holding only the keys that it sets. */
export interface Layer extends SettingsSource {
  settings: Settings;
}

export interface LayerOptions {
  /** `--config`, which stands in for harness.yaml. */
  file?: string | null;
  env?: NodeJS.ProcessEnv;
  /** An edit that is not yet on disk, taken in place of the file that it is for. */
  replacement?: Layer;
}

/** In order, the later winning. */
export function layerFiles(project: Project, file?: string | null): Record<'user' | 'project' | 'private', string> {
  return {
    user: join(userFolders().config, 'config.yaml'),
    project: file ? resolve(file) : join(project.root, CONFIG_FILE),
    private: fileOrSpare(project, join(project.data, 'config.yaml')),
  };
}

export function readLayers(project: Project, options: LayerOptions = {}): Layer[] {
  const { file, env = process.env, replacement } = options;
  const files = layerFiles(project, file);
  if (file && !existsSync(files.project))
    refuse(files.project, 'there is no such file', 'Give --config one that exists');
  // An agent's hook may call `harness prove` from inside the sandbox, which hides the user's own config.
  const readable = Object.values(files).filter((path) => !(env.HARNESS_SANDBOX && path === files.user));
  const layers = readable.map((path) => (path === replacement?.origin ? replacement : readLayer(path)));
  for (const layer of layers) if (layer.origin === files.project) refuseTopic(layer);
  return [...layers, ...variableLayers(env)];
}

/** Whoever knows the topic can answer checkpoints, and the project's config is there to be committed. */
function refuseTopic({ origin, settings, lineOf }: Layer): void {
  const key = ['ntfy', 'token_env'].find((name) => valueAt(settings, ['notify', name]) !== undefined);
  if (!key) return;
  const fix = 'Keep it in your own config, with `harness config set --user` or `--private`';
  refuse(origin, `notify.${key} is not taken from a file that may be committed`, fix, lineOf(['notify', key]));
}

export function parseLayer(file: string, text: string): Layer {
  const { value, lineOf } = parseYaml(file, text);
  return checkedLayer({ origin: file, lineOf }, value ?? {});
}

function readLayer(file: string): Layer {
  const text = readConfigText(file);
  const misnamed = file.replace(/\.yaml$/, '.yml');
  if (text === null && existsSync(misnamed))
    refuse(misnamed, 'this file would be ignored', 'Rename it to end in .yaml');
  return parseLayer(file, text ?? '');
}

function variableLayers(env: NodeJS.ProcessEnv): Layer[] {
  const names = Object.keys(env).filter((name) => name.startsWith(VARIABLE_PREFIX) && env[name]);
  return names.sort().map((name) => {
    const path = name.slice(VARIABLE_PREFIX.length).toLowerCase().split('__');
    return checkedLayer({ origin: name, lineOf: () => null }, nest(path, typedValue(path, env[name] ?? '')));
  });
}

function checkedLayer(source: SettingsSource, value: unknown): Layer {
  const settings = withoutNulls(source, value, []);
  if (!isSettings(settings)) {
    refuse(source.origin, 'expected settings, and found a list or plain text', 'Write one "key: value" a line', 1);
  }
  const problems = shapeProblems(source, settings);
  if (problems.length > 0) throw new FileError(problems);
  return { ...source, settings };
}

function withoutNulls(source: SettingsSource, value: unknown, path: KeyPath): unknown {
  if (path.length > DEEPEST) {
    refuse(source.origin, `values are nested over ${DEEPEST} deep`, 'Remove the nesting', source.lineOf(path));
  }
  if (Array.isArray(value)) return value.map((item, index) => withoutNulls(source, item, [...path, index]));
  if (!isSettings(value)) return value;
  const set = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(set.map(([key, inner]) => [key, withoutNulls(source, inner, [...path, key])]));
}

function refuse(file: string, message: string, fix: string, line: number | null = null): never {
  throw new FileError([{ file, line, message, fix }]);
}
