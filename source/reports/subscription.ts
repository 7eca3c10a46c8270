import { billingOf } from '../agents/billing.ts';
import { routesOf } from '../config/resolve-route.ts';
import type { Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';
import { personasIn } from '../model/cast.ts';
import type { Project } from '../storage/project.ts';

/** Whether a dollar figure is only what the API would have charged: no part of it can be real money. */
export function isOnSubscription(project: Project, config: Config): boolean {
  const routes = personasIn({}).flatMap((persona) => routesOf(config, persona));
  const isCovered = (route: Route) => billingOf(project, config, route) === 'subscription';
  return !config.budget.overage && routes.length > 0 && routes.every(isCovered);
}
