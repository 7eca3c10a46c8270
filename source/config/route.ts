import type { AgentKind, Price } from './schema.ts';

/** Who plays a persona, with presets, aliases and defaults resolved. */
export interface Route {
  provider: string;
  agent: AgentKind;
  /** The executable and its leading arguments; empty for the `api` agent. */
  command: string[];
  args: string[];
  model: string | null;
  /** The provider's aliases, such as `opus`. */
  models: Record<string, string>;
  effort: string | null;
  baseUrl: string | null;
  /** The variable that holds this provider's credential. */
  tokenEnv: string | null;
  dialect: 'anthropic' | 'openai' | null;
  /** The user's own, which wins over the price table and the agent's figure. */
  price?: Price;
}

export const OPENAI_ADDRESS = 'https://api.openai.com/v1';

/** The `claude` agent takes an address without `/v1`, and the SDKs need it, so a route may have either spelling. */
export function withV1(address: string): string {
  return address.replace(/(\/v1)?\/?$/, '/v1');
}

/** Such as `kimi (claude), model kimi-k2, effort high`. */
export function describeRoute({ provider, agent, model, effort }: Route): string {
  const name = provider === agent ? provider : `${provider} (${agent})`;
  return [name, model && `model ${model}`, effort && `effort ${effort}`].filter(Boolean).join(', ');
}

/** An agent prices another vendor's model as if it were its own, so its cost is believed only for its own. */
export function isOwnModel({ baseUrl, model, models }: Route): boolean {
  return baseUrl === null || (model === null && Object.keys(models).length === 0);
}
