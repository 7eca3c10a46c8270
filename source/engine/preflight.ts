import { resolveRoute, routeProblems } from '../config/resolve-route.ts';
import { type Config, providersOf } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import { limitsOf, type RunOptions } from '../model/options.ts';
import { instructionsFor } from '../personas/instructions.ts';
import { castOf } from '../reports/terms.ts';
import type { Project } from '../storage/project.ts';

/** Refuses a run that would fail later for a reason that is known now. */
export async function checkCast(project: Project, config: Config, options: RunOptions): Promise<void> {
  const cast = castOf(options);
  const problems = routeProblems(config, cast, process.env);
  if (problems.length > 0) throw new UsageError(problems.join('\n'));
  for (const persona of cast) instructionsFor(project, config, persona);
  if (limitsOf(options, config).usd === null) return;

  const { priceProblem } = await import('../agents/prices.ts');
  const routes = cast.flatMap((persona) =>
    providersOf(config, persona).map((provider) => resolveRoute(config, persona, provider)),
  );
  const unpriced = routes.map(priceProblem).find(Boolean);
  if (unpriced) throw new UsageError(unpriced);
}
