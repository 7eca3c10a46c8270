// What an agent's process may reach in our sandbox, and whether it uses one of its own instead.

import { existsSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { agentBehind } from '../config/credentials.ts';
import { type BuiltInAgent, TRAITS } from '../config/providers.ts';
import type { Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';
import type { Environment } from '../processes/supervisor.ts';
import { agentFilesOf } from '../sandbox/agent-files.ts';
import { loginsOf } from '../sandbox/logins.ts';
import type { Role } from '../sandbox/role.ts';
import { isInside } from '../text/names.ts';
import { inHome, xdgFolder } from '../text/paths.ts';
import { GUIDES } from '../workspace/lanes/local-files.ts';
import type { TurnRequest } from './agent.ts';
import { claudeNeeds } from './claude/settings.ts';
import type { Cli } from './cli/ask-cli.ts';
import { type AgentNeeds, accessFor } from './cli/needs.ts';
import { codexNeeds } from './codex/settings.ts';
import { geminiNeeds } from './gemini/settings.ts';
import { opencodeNeeds } from './opencode/vendors.ts';

const NEEDS: Record<BuiltInAgent, (cli: Cli) => AgentNeeds> = {
  claude: claudeNeeds,
  codex: codexNeeds,
  gemini: geminiNeeds,
  opencode: opencodeNeeds,
};
const PROJECT_SETTINGS = ['.codex', '.gemini', '.opencode', 'opencode.json', 'opencode.jsonc'];
const RUNNERS = /^(node|npx|bunx?|pnpm|dlx|deno|run|uvx?|pipx|python3?)$/;

interface AgentStanding {
  role: Role;
  sandbox: TurnRequest['sandbox'];
  /** Tells the user that the agent will not be in the sandbox that their config asks for. */
  notice: string | null;
}

/**
 * `requirement` says why the agent insists on its own sandbox, if it has reported that and no settings file shows it.
 */
export function roleOfTurn(
  config: Config,
  { route, readOnly, cwd, checkout }: Pick<TurnRequest, 'route' | 'readOnly' | 'cwd' | 'checkout'>,
  env: Environment,
  requirement?: string,
): AgentStanding {
  const agent = agentBehind(route);
  // The project's settings are read in the checkout, because Lucy can write what she likes in a lane's.
  const needs: AgentNeeds = agent ? NEEDS[agent]({ route, env, cwd: checkout }) : { services: [] };
  const files = agent ? agentFilesOf(env)[agent] : { state: stateOfOther(route, env), settings: [] };
  // A route with an address of its own goes through none of the user's providers.
  const provider = accessFor(route.baseUrl === null ? needs : { ...needs, services: [], variables: [] }, env);
  // The agent's own script may be one of the checkout's ignored files.
  const scripts = route.command.filter((word) => isAbsolute(word));
  // A turn in the checkout itself must find the user's rules, though git may ignore them.
  const rules = cwd === checkout ? [...GUIDES, ...PROJECT_SETTINGS].map((file) => join(checkout, file)) : [];
  const access = {
    write: [...files.state, ...provider.write].filter(isAbsolute),
    read: [...files.settings, ...provider.read, ...scripts, ...rules],
    env: provider.env,
  };

  // Over ACP only Gemini's own sandbox can be insisted on, so any other agent could end up with none.
  const required = route.agent === 'acp' && agent !== 'gemini' ? undefined : (requirement ?? needs.ownSandbox);
  const isChosen = config.sandbox === true && TRAITS[route.agent].sandbox;
  const whose = isChosen || required ? 'own' : 'ours';
  const sandbox = config.sandbox === false ? 'none' : whose;
  const notice = `${route.provider} runs in its own sandbox and not in harness's, because of ${required}.`;
  return {
    role: { kind: readOnly ? 'reader' : 'editor', route, access, isExempt: sandbox === 'own' },
    sandbox,
    notice: sandbox === 'own' && !isChosen ? notice : null,
  };
}

/** An ACP agent that we do not know keeps its state under its own name, such as `~/.qwen` or `~/.config/goose`. */
function stateOfOther({ agent, command }: Route, env: Environment): string[] {
  const program = command.map((word) => basename(word)).find((word) => !word.startsWith('-') && !RUNNERS.test(word));
  const whole = /^[a-z][\w-]*/i.exec(program ?? '')?.[0];
  if (agent !== 'acp' || whole === undefined || whole.startsWith('harness')) return [];
  const names = new Set([whole, whole.replace(/-(acp|agent|cli|code)\b.*/, '')]);
  const shared = [xdgFolder(env, 'CONFIG'), xdgFolder(env, 'DATA'), xdgFolder(env, 'STATE')];
  const logins = loginsOf(env);
  return [...names]
    .flatMap((name) => [inHome(env, `.${name}`), ...shared.map((folder) => join(folder, name))])
    .filter((folder) => existsSync(`${folder}/`) && !logins.some((login) => isInside(login, folder)));
}
