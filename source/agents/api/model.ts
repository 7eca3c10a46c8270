import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { JSONValue, LanguageModel } from 'ai';
import type { Route } from '../../config/route.ts';

export interface Endpoint {
  model: LanguageModel;
  providerOptions: Record<string, Record<string, JSONValue>>;
}

/** Servers that hold a single model take any name; the others answer that they have none of this name. */
const UNNAMED_MODEL = 'default';

/** The address and key are always given, since the SDK would otherwise take them from `process.env`. */
export function endpointOf(route: Route, env: Record<string, string>): Endpoint {
  const name = route.model === null ? UNNAMED_MODEL : (route.models[route.model] ?? route.model);
  // A vendor's key goes only to that vendor, unless `token_env` says otherwise.
  const keyOr = (vendorVariable: string) => env[route.tokenEnv ?? (route.baseUrl ? '' : vendorVariable)] ?? '';

  if (route.dialect === 'anthropic') {
    // The `claude` agent takes the same address without `/v1`, so both spellings work here.
    const baseURL = `${(route.baseUrl ?? 'https://api.anthropic.com').replace(/(\/v1)?\/?$/, '')}/v1`;
    return {
      model: createAnthropic({ baseURL, apiKey: keyOr('ANTHROPIC_API_KEY') })(name),
      providerOptions: {
        anthropic: { cacheControl: { type: 'ephemeral' }, ...(route.effort && { effort: route.effort }) },
      },
    };
  }
  const baseURL = route.baseUrl ?? 'https://api.openai.com/v1';
  return {
    model: createOpenAICompatible({ name: 'api', baseURL, apiKey: keyOr('OPENAI_API_KEY'), includeUsage: true })(name),
    providerOptions: route.effort ? { api: { reasoningEffort: route.effort } } : {},
  };
}
