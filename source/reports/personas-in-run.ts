import { billingOf } from '../agents/billing.ts';
import { routesOf } from '../config/resolve-route.ts';
import type { Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';
import { PHASES, type Phase, type RunOptions } from '../model/options.ts';
import type { Persona } from '../model/replies.ts';
import type { Project } from '../storage/project.ts';

const PERSONAS_IN: Record<Phase, Persona[]> = {
  plan: ['jeff', 'robin', 'neo'],
  code: ['lucy', 'peter'],
  test: ['amy', 'lucy', 'peter'],
};

export function personasIn({ phases = [...PHASES], planMode = 'full', survey }: Partial<RunOptions>): Persona[] {
  const personas = phases.flatMap((phase): Persona[] =>
    phase === 'plan' && planMode !== 'full' ? ['robin'] : PERSONAS_IN[phase],
  );
  return [...new Set<Persona>(survey ? ['scout', ...personas] : personas)];
}

/** Whether a dollar figure is only what the API would have charged: no part of it can be real money. */
export function isOnSubscription(project: Project, config: Config): boolean {
  const routes = personasIn({}).flatMap((persona) => routesOf(config, persona));
  const isCovered = (route: Route) => billingOf(project, config, route) === 'subscription';
  return !config.budget.overage && routes.length > 0 && routes.every(isCovered);
}
