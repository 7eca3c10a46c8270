import { z } from 'zod';
import type { Billing } from '../agent.ts';
import { type Cli, outputOf } from '../cli/ask-cli.ts';
import { parseLine } from '../cli/json.ts';

const status = z.object({ authMethod: z.string() });

const BILLING = new Map<string | undefined, Billing>([
  ['claude.ai', 'subscription'],
  ['api_key', 'api key'],
  ['api_key_helper', 'api key'],
  ['third_party', 'api key'],
  ['none', 'not logged in'],
]);

export function claudeBilling(cli: Cli): Billing {
  const method = parseLine(status, outputOf(cli, ['auth', 'status']).stdout)?.authMethod;
  // A gateway's token is reported as a subscription's is, and Claude prefers it.
  if (method === 'oauth_token' && cli.env.ANTHROPIC_AUTH_TOKEN) return 'api key';
  if (method === 'oauth_token' && cli.env.CLAUDE_CODE_OAUTH_TOKEN) return 'subscription';
  return BILLING.get(method) ?? 'unknown';
}
