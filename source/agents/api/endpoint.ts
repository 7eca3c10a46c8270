import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { JSONValue, LanguageModel } from 'ai';
import type { Route } from '../../config/route.ts';

const OPENAI = 'https://api.openai.com/v1';

export interface Endpoint {
  model: LanguageModel;
  providerOptions: Record<string, Record<string, JSONValue>>;
}

/** The address and key are always given, since the SDK would otherwise take them from `process.env`. */
export function endpointOf(route: Route, env: Record<string, string>, needsResponses = false): Endpoint {
  const name = route.model ?? '';
  const apiKey = (route.tokenEnv && env[route.tokenEnv]) ?? '';

  if (route.dialect === 'anthropic') {
    // The `claude` agent takes the same address without `/v1`, so both spellings work here.
    const baseURL = `${(route.baseUrl ?? 'https://api.anthropic.com').replace(/(\/v1)?\/?$/, '')}/v1`;
    return {
      model: createAnthropic({ baseURL, apiKey })(name),
      providerOptions: {
        anthropic: { cacheControl: { type: 'ephemeral' }, ...(route.effort && { effort: route.effort }) },
      },
    };
  }
  const baseURL = route.baseUrl ?? OPENAI;
  if (needsResponses || new URL(baseURL).host.endsWith(new URL(OPENAI).host)) {
    return {
      model: createOpenAI({ baseURL, apiKey }).responses(name),
      providerOptions: {
        // Nothing is kept at OpenAI, so the model's reasoning comes back to us to be sent with the next request.
        openai: { store: false, ...(route.effort && { reasoningEffort: route.effort, forceReasoning: true }) },
      },
    };
  }
  return {
    model: createOpenAICompatible({ name: 'api', baseURL, apiKey, includeUsage: true })(name),
    providerOptions: route.effort ? { api: { reasoningEffort: route.effort } } : {},
  };
}
