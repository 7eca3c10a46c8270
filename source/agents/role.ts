// What an agent's process may reach in our sandbox, and whether it uses one of its own instead.

import { existsSync, writeFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { agentBehind } from '../config/credentials.ts';
import { TRAITS } from '../config/providers.ts';
import type { Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';
import { ownEnvironment } from '../sandbox/environment.ts';
import { agentFilesOf } from '../sandbox/logins.ts';
import type { Role } from '../sandbox/role.ts';
import type { TurnRequest } from './agent.ts';

interface Turn {
  route: Route;
  readOnly: boolean;
  /** Where it will run. */
  cwd: string;
}

export async function roleOfTurn(config: Config, turn: Turn): Promise<{ role: Role; sandbox: TurnRequest['sandbox'] }> {
  const { route, readOnly } = turn;
  const sandbox = sandboxOf(config, route);
  const agent = agentBehind(route);
  const state = agent && sandbox === 'ours' ? agentFilesOf(ownEnvironment())[agent].state : [];
  // What does not exist would be made as a folder.
  for (const file of state) if (file.endsWith('.json') && !existsSync(file)) writeFileSync(file, '{}', { mode: 0o600 });
  // The agent's own script may be one of the checkout's ignored files.
  const access = { write: state, read: route.command.filter((word) => isAbsolute(word)) };
  return { sandbox, role: { kind: readOnly ? 'reader' : 'editor', route, access, isExempt: sandbox === 'own' } };
}

function sandboxOf(config: Config, route: Route): TurnRequest['sandbox'] {
  if (config.sandbox === false) return 'none';
  return config.sandbox === true && TRAITS[route.agent].sandbox ? 'own' : 'ours';
}
