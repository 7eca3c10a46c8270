import type { Persona } from '../model/replies.ts';
import type { ConfigChange } from './edit-config.ts';
import { PROVIDER_SPECIFIC } from './resolve-route.ts';
import type { Config } from './schema.ts';

export type RouteTarget = Persona | 'default';
type RouteSettings = Config['default'];

/** The edits that give a persona, or the default, these settings. What was meant for its old provider is removed. */
export function routeChanges(config: Config, target: RouteTarget, settings: RouteSettings): ConfigChange[] {
  const path = target === 'default' ? ['default'] : ['personas', target];
  const current = (target === 'default' ? undefined : config.personas[target]?.provider) ?? config.default.provider;
  const isRerouted = (settings.provider ?? current) !== current;
  const stale = isRerouted ? PROVIDER_SPECIFIC.filter((key) => settings[key] === undefined) : [];
  return [...changesUnder(path, settings), ...stale.map((key): ConfigChange => [[...path, key], null])];
}

export function changesUnder(path: string[], settings: object): ConfigChange[] {
  return Object.entries(settings).flatMap(([key, value]): ConfigChange[] =>
    value === undefined ? [] : [[[...path, key], value]],
  );
}
