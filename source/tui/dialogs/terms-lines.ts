import { routeProblems } from '../../config/resolve-route.ts';
import type { Config } from '../../config/schema.ts';
import type { Phase, RunOptions } from '../../model/options.ts';
import { personasIn } from '../../reports/personas-in-run.ts';
import { describeTerms } from '../../reports/run-terms.ts';
import type { Project } from '../../storage/project.ts';
import { memoLast } from '../memo-last.ts';
import { type Line, muted, span } from '../text/line.ts';

/** Who would play, billed how and under what cap; or else why nobody can. */
export function termsOf(project: Project, config: Config, options: Partial<RunOptions>, phases: Phase[]) {
  return terms(project, config, JSON.stringify({ phases, ...options }));
}

const terms = memoLast((project: Project, config: Config, json: string): { canRun: boolean; lines: Line[] } => {
  const options: Partial<RunOptions> = JSON.parse(json);
  const problems = routeProblems(config, personasIn(options), process.env);
  if (problems.length > 0) return { canRun: false, lines: problems.map((problem) => [span(problem)]) };
  return { canRun: true, lines: describeTerms(project, config, options).map(labelled) };
});

export function labelled(text: string): Line {
  const [, label = '', rest = text] = /^([^:]+: )(.*)$/s.exec(text) ?? [];
  return [muted(label), span(rest)];
}
