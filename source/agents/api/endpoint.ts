import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { JSONValue, LanguageModel } from 'ai';
import { OPENAI_ADDRESS, type Route, withV1 } from '../../config/route.ts';

export interface Endpoint {
  model: LanguageModel;
  providerOptions: Record<string, Record<string, JSONValue>>;
}

/** The address and key are always given, since the SDK would otherwise take them from `process.env`. */
export function endpointOf(route: Route, env: Record<string, string>, needsResponses = false): Endpoint {
  const name = route.model ?? '';
  const apiKey = (route.tokenEnv && env[route.tokenEnv]) ?? '';

  if (route.dialect === 'anthropic') {
    const baseURL = withV1(route.baseUrl ?? 'https://api.anthropic.com');
    return {
      model: createAnthropic({ baseURL, apiKey })(name),
      providerOptions: {
        anthropic: { cacheControl: { type: 'ephemeral' }, ...(route.effort && { effort: route.effort }) },
      },
    };
  }
  const baseURL = route.baseUrl ?? OPENAI_ADDRESS;
  if (needsResponses || new URL(baseURL).host.endsWith(new URL(OPENAI_ADDRESS).host)) {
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
