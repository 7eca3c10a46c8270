import { type ParseError, parse } from 'jsonc-parser';
import { z } from 'zod';
import { agentBehind } from '../../config/credentials.ts';
import { withV1 } from '../../config/route.ts';
import type { TurnRequest } from '../agent.ts';
import { credentialOf, KEY_VARIABLE } from '../cli/launch-options.ts';
import { permissionsOf } from './permissions.ts';
import { chosenVendors, withKeysOf } from './vendors.ts';

/** The name of our agent in OpenCode's config, and of our provider. */
export const HARNESS_NAME = 'harness';
export const BAD_CONFIG = 'OPENCODE_CONFIG_CONTENT is not a valid OpenCode config. Fix it, or unset it.';

const section = z.record(z.string(), z.looseObject({ options: z.looseObject({}).nullish() })).nullish();
const flags = z.looseObject({}).nullish();
const userConfig = z.looseObject({
  agent: section,
  provider: section,
  tools: flags,
  experimental: flags,
  instructions: z.array(z.string()).nullish(),
});
type UserConfig = z.infer<typeof userConfig>;

/** The turn's environment, with our settings laid over the user's inline config; undefined if that cannot be read. */
export function opencodeEnvironment(
  request: TurnRequest,
  instructionFiles: string[],
): Record<string, string> | undefined {
  const errors: ParseError[] = [];
  const given = parse(request.env.OPENCODE_CONFIG_CONTENT?.trim() || '{}', errors, { allowTrailingComma: true });
  const user = userConfig.safeParse(given).data;
  if (!user || errors.length > 0) return undefined;
  const credential = credentialOf(request);
  const vendors = vendorsToKeepTo(request);
  const { tools, permission } = permissionsOf(request);
  const config = {
    ...user,
    provider: user.provider ?? {},
    ...(vendors && { enabled_providers: vendors }),
    ...(credential !== null && routing(request, user)),
    instructions: [...(user.instructions ?? []), ...instructionFiles],
    tools: { ...tools, ...user.tools },
    // Without this, a question that is answered with no ends the turn.
    experimental: { ...user.experimental, continue_loop_on_deny: true },
    default_agent: HARNESS_NAME,
    agent: {
      ...user.agent,
      [HARNESS_NAME]: { mode: 'primary', permission },
      // Naming a conversation takes a request whose tokens are never reported.
      title: { disable: true },
    },
  };
  return {
    ...(vendors && agentBehind(request.route) === 'opencode' ? withKeysOf(vendors, request) : request.env),
    ...(credential !== null && { [KEY_VARIABLE]: credential }),
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
  };
}

/** Null if the route itself says where the turn goes. */
export function vendorsToKeepTo(request: TurnRequest): string[] | null {
  return modelName(request) === null ? chosenVendors(request) : null;
}

/** As OpenCode names it: `vendor/model`. */
export function modelName({ route }: TurnRequest): string | null {
  return route.baseUrl === null ? route.model : `${HARNESS_NAME}/${route.model ?? 'default'}`;
}

function routing({ route }: TurnRequest, user: UserConfig) {
  const apiKey = `{env:${KEY_VARIABLE}}`;
  if (route.baseUrl === null) {
    const vendor = route.model?.split('/')[0];
    if (vendor === undefined) return {};
    const own = user.provider?.[vendor];
    return { provider: { ...user.provider, [vendor]: { ...own, options: { ...own?.options, apiKey } } } };
  }
  const isAnthropic = route.dialect === 'anthropic';
  const provider = {
    npm: isAnthropic ? '@ai-sdk/anthropic' : '@ai-sdk/openai-compatible',
    options: { baseURL: isAnthropic ? withV1(route.baseUrl) : route.baseUrl, apiKey },
    models: { [route.model ?? 'default']: route.effort ? { variants: { [route.effort]: effort(route) } } : {} },
  };
  return { provider: { ...user.provider, [HARNESS_NAME]: provider }, enabled_providers: [HARNESS_NAME] };
}

function effort({ dialect, effort }: TurnRequest['route']) {
  return dialect === 'anthropic' ? { effort } : { reasoningEffort: effort };
}
