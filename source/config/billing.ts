import { ownCredentials } from './credentials.ts';
import type { Route } from './route.ts';

export type Billing = 'api key' | 'subscription' | 'unknown';

export const CLOUD_SWITCHES = ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'];

/**
 * What a route's turns are charged to, judged from variables alone. With no key in sight, Claude Code and Codex
 * use their stored login, which is taken to be a subscription.
 */
export function billingOf(route: Route, env: NodeJS.ProcessEnv): Billing {
  const set = ownCredentials(route).filter((name) => env[name]);
  if (set.some((name) => name === route.tokenEnv || /(API_KEY|_AUTH_TOKEN|_BEDROCK)$/.test(name))) return 'api key';
  if (route.baseUrl || route.tokenEnv) return 'unknown';
  if (route.agent === 'claude' && CLOUD_SWITCHES.some((name) => /^(1|true)$/i.test(env[name] ?? ''))) return 'api key';
  return route.agent === 'claude' || route.agent === 'codex' ? 'subscription' : 'unknown';
}
