import { billingOf } from '../agents/billing.ts';
import { checksOf } from '../config/checks.ts';
import { limitsOf } from '../config/limits.ts';
import { TRAITS } from '../config/providers.ts';
import { labelledRoutes } from '../config/resolve-route.ts';
import type { Config } from '../config/schema.ts';
import type { Board } from '../model/board.ts';
import { personasIn } from '../model/cast.ts';
import { deliveryOf } from '../model/delivery.ts';
import { plannedOrder } from '../model/features.ts';
import { NO_TEST_GATE_WARNING, runsTests } from '../model/gates.ts';
import type { RunOptions } from '../model/options.ts';
import { type Persona, personaName } from '../model/replies.ts';
import type { State } from '../model/state.ts';
import type { Project } from '../storage/project.ts';
import { oneLine } from '../text/printable.ts';
import { formatClock, formatTokens, formatUsd } from '../text/quantities.ts';

const BILLED = {
  'api key': ', billed to an API key',
  subscription: ', billed to your subscription',
  'not logged in': ', not logged in',
  unknown: '',
};

/** What the user agrees to by starting: who plays, billed how, under what caps, judged by which gates. */
export function describeTerms(project: Project, config: Config, options: Partial<RunOptions>): string[] {
  return [
    ...describeAgents(project, config, personasIn(options)),
    describeCaps(config, options),
    ...describeGates(project, config),
  ];
}

function describeAgents(project: Project, config: Config, personas: Persona[]): string[] {
  const players = new Map<string, string[]>();
  for (const persona of personas) {
    for (const { label, route } of labelledRoutes(config, persona)) {
      const late = TRAITS[route.agent].liveUsage ? '' : '; caps apply between turns';
      const terms = `${label && `${label} `}${route.provider}${route.model ? ` (${route.model})` : ''}${BILLED[billingOf(project, config, route)]}${late}`;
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
    until !== null && `until ${formatClock(until)}`,
  ];
  return `Cap: ${caps.filter(Boolean).join(', ')}`;
}

function describeGates(project: Project, config: Config): string[] {
  const { gates } = checksOf(project, config);
  if (gates.length === 0) return ['No gates were found, so nothing checks what lands. Add "gates" to harness.yaml.'];
  return [`Gates: ${gates.map(({ run }) => run).join(', ')}`, ...(gates.some(runsTests) ? [] : [NO_TEST_GATE_WARNING])];
}

const FEATURES_LISTED = 12;

/** What a run that starts to code is about to take on, and the branch that its board would like. */
export function describeOutlook(board: Board, state: State): string[] {
  const { run } = state;
  if (run?.phase !== 'code' || run.options.feature !== null) return [];
  const ids = plannedOrder(board, state, FEATURES_LISTED + 1).map(({ id }, rank) =>
    rank < FEATURES_LISTED ? oneLine(id) : '…',
  );
  const branch = oneLine(board.suggestedBranch ?? '');
  const isOffered =
    branch !== '' &&
    run.options.branch === null &&
    !deliveryOf(run.options).usesForge &&
    run.target !== null &&
    run.target !== branch;
  return [
    ids.length > 1 && `Order: ${ids.join(', ')}`,
    isOffered && `The board names the branch ${branch}. To land there, pass it as --branch.`,
  ].filter((line) => typeof line === 'string');
}
