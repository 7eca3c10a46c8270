import { calcPrice } from '@pydantic/genai-prices';
import { TRAITS } from '../config/providers.ts';
import { describeRoute, isOwnModel, type Route } from '../config/route.ts';
import type { Price } from '../config/schema.ts';
import { NO_USAGE, type Usage } from '../model/usage.ts';

/** This stands for Claude 4.0. The names of older models had another form. */
const OLDEST_VERSION = 40;

/** Dollars at list price, from the bundled table; null for a model that it lacks. */
export function priceOf(model: string | null, usage: Usage): number | null {
  if (!model) return null;
  // Agents dress the name up: `anthropic/claude-sonnet-4-5`, `claude-sonnet-4-5[1m]`.
  const [, providerId, name = model] = /^(?:([^/]+)\/)?(.+?)(?:\[\w+\])?$/.exec(model) ?? [];
  const tokens = {
    input_tokens: usage.input + usage.cache_write + usage.cache_read,
    cache_write_tokens: usage.cache_write,
    cache_read_tokens: usage.cache_read,
    output_tokens: usage.output,
  };
  const price = (providerId ? calcPrice(tokens, name, { providerId }) : null) ?? calcPrice(tokens, name);
  return price && Object.keys(price.model_price).length > 0 ? price.total_price : null;
}

export function costAt({ input, output, cache_read = input, cache_write = input }: Price, usage: Usage): number {
  const cached = usage.cache_read * cache_read + usage.cache_write * cache_write;
  return (usage.input * input + cached + usage.output * output) / 1_000_000;
}

/** For a Claude model that is newer than the table, the price of the latest one before it in its family. */
export function estimateOf(model: string | null, usage: Usage): number | null {
  const [, family, major, minor = 0] = /(claude-[a-z]+)-(\d)(?:-(\d)\b)?/.exec(model ?? '') ?? [];
  if (family === undefined) return null;
  for (let version = Number(major) * 10 + Number(minor) - 1; version >= OLDEST_VERSION; version--) {
    const price = priceOf(`${family}-${String(version / 10).replace('.', '-')}`, usage);
    if (price !== null) return price;
  }
  return null;
}

/** Why a dollar cap cannot hold on this route; null if it can. */
export function priceProblem(route: Route): string | null {
  const pricesItself = TRAITS[route.agent].reportsCost && isOwnModel(route);
  if (route.price || pricesItself || priceOf(route.model, NO_USAGE) !== null) return null;
  return `A dollar cap needs a price, and that of ${describeRoute(route)} is unknown. Name a model that has one, set providers.${route.provider}.price, or cap tokens instead.`;
}
