import { credentialsFor } from '../config/credentials.ts';
import type { Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';
import { agentEnvironment } from '../sandbox/environment.ts';
import type { Project } from '../storage/project.ts';
import type { Billing } from './agent.ts';
import { claudeBilling } from './claude/login.ts';
import { codexBilling } from './codex/login.ts';

const answers = new Map<string, Billing>();

/** What a route's turns are charged to. Claude and Codex are asked how they are logged in, once in a process. */
export function billingOf({ root }: Project, config: Config, route: Route, env = process.env): Billing {
  const { agent, command, args, baseUrl, tokenEnv } = route;
  if (baseUrl || tokenEnv || (agent !== 'claude' && agent !== 'codex')) {
    const isSet = (name: string) => env[name] && (name === tokenEnv || /(API_KEY|_AUTH_TOKEN|_BEDROCK)$/.test(name));
    if (!credentialsFor(config, route).some(isSet)) return 'unknown';
    return tokenEnv === 'CLAUDE_CODE_OAUTH_TOKEN' && !baseUrl ? 'subscription' : 'api key';
  }
  const key = JSON.stringify([root, command, args]);
  const ask = agent === 'claude' ? claudeBilling : codexBilling;
  const billing = answers.get(key) ?? ask({ route, cwd: root, env: agentEnvironment(config, route, env) });
  answers.set(key, billing);
  return billing;
}
