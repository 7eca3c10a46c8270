import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../errors.ts';
import { CAST } from '../model/cast.ts';
import { type Persona, personaName } from '../model/replies.ts';
import { findProgram } from './find-program.ts';
import { AGENT_PACKAGES, BUILT_IN_AGENTS, isBuiltIn, providerSettings, TRAITS } from './providers.ts';
import type { Route } from './route.ts';
import { type AgentKind, type Config, providersOf } from './schema.ts';

/** Settings of a route that mean something only to the provider they were written for. */
export const PROVIDER_SPECIFIC = ['model', 'effort', 'args'] as const;

export const NO_AGENT = `No coding agent is installed: looked for ${BUILT_IN_AGENTS.join(', ')} on PATH. Install one, for example with \`npm install -g ${AGENT_PACKAGES.claude}\`, or choose another provider with \`harness configure\`, or in default.provider.`;

/** On Linux; any one program of each group will do. */
const SANDBOX_NEEDS: Partial<Record<AgentKind, string[][]>> = {
  claude: [['bwrap'], ['socat']],
  gemini: [['docker', 'podman']],
};
const VENDOR_TOKENS = { anthropic: 'ANTHROPIC_API_KEY', openai: 'OPENAI_API_KEY' };

export function resolveRoute(config: Config, persona: Persona, provider: string): Route {
  const { agent, command, base_url, token_env, dialect, price, models = {} } = providerSettings(config, provider);
  if (!agent) throw new UsageError(`There is no provider "${provider}". Add it with \`harness configure\`.`);
  const { model, effort, args } = {
    ...(provider === config.default.provider ? config.default : {}),
    ...(provider === providersOf(config, persona)[0] ? config.personas[persona] : {}),
  };
  const vendorToken = agent === 'api' && dialect && !base_url ? VENDOR_TOKENS[dialect] : null;
  return {
    provider,
    agent,
    command: agent === 'api' ? [] : (command ?? executableOf(config, agent)),
    args: args ?? [],
    model: Object.entries(models).find(([alias]) => alias === model)?.[1] ?? model ?? null,
    models,
    effort: effort ?? null,
    baseUrl: base_url ?? null,
    tokenEnv: token_env ?? vendorToken,
    dialect: dialect ?? null,
    price,
  };
}

/** The config with Lucy's `stronger` route in place of her own. On her own provider it keeps what it does not set. */
export function withStronger(config: Config): Config {
  const { stronger, ...own } = config.personas.lucy ?? {};
  const [provider] = providersOf(config, 'lucy');
  if ((stronger?.provider ?? provider) !== provider) for (const key of PROVIDER_SPECIFIC) delete own[key];
  return { ...config, personas: { ...config.personas, lucy: { ...own, ...stronger } } };
}

/** Every route that may play the persona. `label` is empty for the one that is tried first. */
export function labelledRoutes(config: Config, persona: Persona): { label: string; route: Route }[] {
  const listed = (from: Config, first: string, others: string) =>
    providersOf(from, persona).map((provider, rank) => ({
      label: rank === 0 ? first : others,
      route: resolveRoute(from, persona, provider),
    }));
  const own = listed(config, '', 'fallback');
  if (!config.personas[persona]?.stronger) return own;
  const isNew = ({ route }: { route: Route }) => own.every((other) => !isDeepStrictEqual(other.route, route));
  return [...own, ...listed(withStronger(config), 'stronger', 'fallback').filter(isNew)];
}

export function routesOf(config: Config, persona: Persona): Route[] {
  return labelledRoutes(config, persona).map(({ route }) => route);
}

/** A lane's PATH points into the lane, where an agent that is installed in the checkout is missing, or is Lucy's to edit. */
export function withProgramFound(route: Route, env: NodeJS.ProcessEnv): Route {
  const [program, ...leading] = route.command;
  const found = program && findProgram(program, env);
  return found ? { ...route, command: [resolve(found), ...leading] } : route;
}

/** Why these personas cannot play as routed, fallbacks included: one message each, with its fix. */
export function routeProblems(config: Config, personas: readonly Persona[], env: NodeJS.ProcessEnv): string[] {
  const problems = personas.flatMap((persona) => {
    if (providersOf(config, persona).length === 0) return [NO_AGENT];
    return routesOf(config, persona).flatMap((route) => problemsOfRoute(config, persona, route, env));
  });
  return [...new Set(problems)];
}

export function problemsOfRoute(config: Config, persona: Persona, route: Route, env: NodeJS.ProcessEnv): string[] {
  const { provider, agent, tokenEnv } = route;
  return [
    programProblem(route, env),
    tokenEnv &&
      !env[tokenEnv] &&
      `The provider "${provider}" takes its credential from ${tokenEnv}, which is not set. Export it.`,
    agent === 'api' && !route.model && `The provider "${provider}" needs a model. Set personas.${persona}.model.`,
    CAST[persona].needsEditor &&
      !TRAITS[agent].canEdit &&
      `${personaName(persona)} must run commands, and the provider "${provider}" (agent: ${agent}) can only read. Give personas.${persona} another provider.`,
    config.sandbox === true && sandboxProblem(route, env),
  ].filter((problem) => typeof problem === 'string');
}

/** A provider that borrows an agent, as the presets do, starts the same executable as the agent's own provider. */
function executableOf(config: Config, agent: AgentKind): string[] {
  const own = providerSettings(config, agent);
  return (own.agent === agent && own.command) || [agent];
}

function programProblem({ provider, agent, command: [program] }: Route, env: NodeJS.ProcessEnv): string | null {
  if (program === undefined || findProgram(program, env)) return null;
  const fault = program.includes('/') ? 'is missing or not executable' : 'is not on PATH';
  const install = isBuiltIn(agent) ? `Install it with \`npm install -g ${AGENT_PACKAGES[agent]}\`, or set` : 'Correct';
  return `The provider "${provider}" starts ${program}, which ${fault}. ${install} providers.${provider}.command.`;
}

function sandboxProblem({ agent }: Route, env: NodeJS.ProcessEnv): string | null {
  const needs = process.platform === 'linux' ? (SANDBOX_NEEDS[agent] ?? []) : [];
  const missing = needs
    .filter((choices) => !choices.some((program) => findProgram(program, env)))
    .map((choices) => choices.join(' or '));
  if (missing.length === 0) return null;
  return `The sandbox of ${agent} needs ${missing.join(' and ')} on PATH. Install what is missing, or set "sandbox" to auto.`;
}
