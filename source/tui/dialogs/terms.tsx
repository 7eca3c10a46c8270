import { lazy, Suspense } from 'react';
import { routeProblems } from '../../config/resolve-route.ts';
import type { Config } from '../../config/schema.ts';
import { personasIn } from '../../model/cast.ts';
import type { RunOptions } from '../../model/options.ts';
import { memoLast } from '../store/memo-last.ts';
import type { AppState } from '../store/state.ts';

/** Why some persona of such a run has no agent; empty if each has one. */
export function agentProblemsOf({ config }: AppState, options: Partial<RunOptions>): string {
  return problems(config, JSON.stringify(options));
}

const problems = memoLast((config: Config, json: string) =>
  routeProblems(config, personasIn(JSON.parse(json)), process.env).join('\n'),
);

// These lines ask the agents how they are billed, which is too slow for the first frame.
const TermLines = lazy(async () => ({ default: (await import('./term-lines.tsx')).TermLines }));

/** Says which agents such a run would use, how they are billed, and what the cap is. */
export function RunTerms({ options }: { options: Partial<RunOptions> }) {
  return (
    <Suspense>
      <TermLines options={options} />
    </Suspense>
  );
}
