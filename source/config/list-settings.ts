import type { Project } from '../storage/project.ts';
import { checksOf } from './checks.ts';
import { dotted, isSettings, type KeyPath, mapTexts, type Settings } from './key-paths.ts';
import { type LayerOptions, readLayers } from './layers.ts';
import { layerOf, loadConfig } from './load-config.ts';
import type { Config } from './schema.ts';

const DETECTED = /^(setup|start|gates|default\.provider)\b/;
const SECRET_FLAG = '--?[\\w-]*(?:key|token|secret|password)';
/** Where people put a credential by hand: in an address, or after a flag. */
const INLINE_SECRET = new RegExp(
  `(?<=://)[^\\s/@]+(?=@)|(?<=[?&][\\w-]{0,30}(?:key|token|secret)=)[^\\s&]+|(?<=(?:^|\\s)${SECRET_FLAG}[= ])\\S+`,
  'gi',
);

export interface Setting {
  key: string;
  value: unknown;
  /** A file, a variable, `detected` or `default`. */
  origin: string;
  line: number | null;
}

/** The config as a run would use it, detected checks included, less any credential that was written into it. */
export function visibleSettings(project: Project, config: Config): Settings {
  const { setup, gates, start } = checksOf(project, config);
  const settings = { ...config, setup: setup ?? config.setup, gates, start: start ?? config.start };
  return mapTexts(settings, (text, _key, previous) => maskCredential(text, previous)) as Settings;
}

export function listSettings(project: Project, options: LayerOptions): Setting[] {
  const layers = readLayers(project, options);
  return leaves(visibleSettings(project, loadConfig(project, options)), []).map(([path, value]) => {
    const key = dotted(path);
    const layer = layerOf(layers, path);
    const origin = layer?.origin ?? (DETECTED.test(key) ? 'detected' : 'default');
    return { key, value, origin, line: layer?.lineOf(path) ?? null };
  });
}

function leaves(value: unknown, path: KeyPath): [KeyPath, unknown][] {
  if (isSettings(value)) return Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key]));
  if (Array.isArray(value) && value.some(isSettings)) return value.map((item, index) => [[...path, index], item]);
  return value === undefined ? [] : [[path, value]];
}

/** `previous` is the word before it in a list of arguments. */
export function maskCredential(value: string, previous: unknown): string {
  const followsFlag = typeof previous === 'string' && new RegExp(`^${SECRET_FLAG}$`, 'i').test(previous);
  return followsFlag ? '[redacted]' : value.replace(INLINE_SECRET, '[redacted]');
}
