import { resolve } from 'node:path';
import type { Terms } from '../model/terms.ts';
import { readText } from '../text/read-text.ts';
import type { Checks } from './checks.ts';
import type { Layer } from './layers.ts';
import { layerOf } from './load-config.ts';
import type { Config } from './schema.ts';

/** The keys of the config that are terms. The others apply as soon as they are saved. */
export const TERM_KEYS = [
  'gates',
  'setup',
  'teardown',
  'start',
  'proof',
  'known_failures',
  'policy',
  'budget',
  'rounds',
  'default',
  'personas',
  'providers',
  'sandbox',
  'access',
  'copy',
  'checkpoints',
  'forge',
] as const;

/** The one term that is no key of the config: the text of the reviewer's prompt file. */
export const REVIEW_PROMPT = "Peter's prompt";

/**
 * The terms hold only the caps that the user has set, because a default cap is less strict with an agent that reports
 * no usage.
 */
export function termsOf(root: string, layers: Layer[], config: Config, checks: Checks): Terms {
  const setByUser = (section: 'budget' | 'rounds' | 'proof') =>
    Object.fromEntries(Object.entries(config[section]).filter(([key]) => layerOf(layers, [section, key])));
  const prompt = config.personas.peter?.prompt ?? config.default.prompt;
  return {
    ...Object.fromEntries(TERM_KEYS.map((key) => [key, config[key]])),
    ...checks,
    budget: setByUser('budget'),
    rounds: setByUser('rounds'),
    proof: setByUser('proof'),
    [REVIEW_PROMPT]: prompt === undefined ? null : readText(resolve(root, prompt), 1),
  };
}
