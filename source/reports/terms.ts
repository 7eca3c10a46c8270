import { checksOf } from '../config/checks.ts';
import { billingOf } from '../config/credentials.ts';
import { TRAITS } from '../config/providers.ts';
import { resolveRoute } from '../config/resolve-route.ts';
import { type Config, providersOf } from '../config/schema.ts';
import { limitsOf, PHASES, type Phase, type RunOptions } from '../model/options.ts';
import { type Persona, personaName } from '../model/replies.ts';
import type { Project } from '../storage/project.ts';
import { formatTokens, formatUsd } from '../text/quantities.ts';

const CAST: Record<Phase, Persona[]> = {
  plan: ['jeff', 'robin', 'neo'],
  code: ['lucy', 'peter'],
  test: ['amy', 'lucy', 'peter'],
};
const BILLED = {
  'api key': 'billed to an API key',
  subscription: 'billed to your subscription',
  unknown: 'billing unknown',
};

export function castOf({ phases = [...PHASES], planMode = 'full', survey }: Partial<RunOptions>): Persona[] {
  const personas = phases.flatMap((phase): Persona[] =>
    phase === 'plan' && planMode !== 'full' ? ['robin'] : CAST[phase],
  );
  return [...new Set<Persona>(survey ? ['scout', ...personas] : personas)];
}

/** What the user agrees to by starting: who plays, billed how, under what caps, judged by which gates. */
export function describeTerms(project: Project, config: Config, options: Partial<RunOptions>): string[] {
  return [...describeAgents(config, castOf(options)), describeCaps(config, options), describeGates(project, config)];
}

function describeAgents(config: Config, personas: Persona[]): string[] {
  const players = new Map<string, string[]>();
  for (const persona of personas) {
    for (const [rank, provider] of providersOf(config, persona).entries()) {
      const route = resolveRoute(config, persona, provider);
      const late = TRAITS[route.agent].liveUsage ? '' : '; caps apply between turns';
      const terms = `${rank > 0 ? 'fallback ' : ''}${provider}${route.model ? ` (${route.model})` : ''}, ${BILLED[billingOf(route, process.env)]}${late}`;
      players.set(terms, [...(players.get(terms) ?? []), personaName(persona)]);
    }
  }
  return [...players].map(([terms, names]) => `${names.join(', ')}: ${terms}`);
}

function describeCaps(config: Config, options: Partial<RunOptions>): string {
  const { tokens, usd, until } = limitsOf(options, config);
  const caps = [
    `${formatTokens(tokens)} tokens`,
    `${formatTokens(config.budget.feature_tokens)} a feature`,
    usd !== null && formatUsd(usd),
    until !== null && `until ${new Date(until).toTimeString().slice(0, 5)}`,
  ];
  return `Cap: ${caps.filter(Boolean).join(', ')}`;
}

function describeGates(project: Project, config: Config): string {
  const { gates } = checksOf(project, config);
  if (gates.length === 0)
    return 'No gates were found, so what lands is marked unverified. Add "gates" to harness.yaml.';
  return `Gates: ${gates.map(({ run }) => run).join(', ')}`;
}

/** Whether a dollar figure is only what the API would have charged. */
export function isOnSubscription(config: Config): boolean {
  return castOf({}).some((persona) =>
    providersOf(config, persona).some(
      (provider) => billingOf(resolveRoute(config, persona, provider), process.env) === 'subscription',
    ),
  );
}
