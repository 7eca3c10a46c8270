import { routeProblems } from '../../config/resolve-route.ts';
import type { Config } from '../../config/schema.ts';
import type { Phase, RunOptions } from '../../model/options.ts';
import { personasIn } from '../../reports/personas-in-run.ts';
import { describeTerms } from '../../reports/run-terms.ts';
import type { Project } from '../../storage/project.ts';
import { StyledParagraph } from '../components/text.tsx';
import { memoLast } from '../store/memo-last.ts';
import type { AppState } from '../store/state.ts';
import { muted, span } from '../text/line.ts';

/** Who would play, billed how and under what cap; or else why nobody can. */
export function termsOf({ project, config }: AppState, options: Partial<RunOptions>, phases: Phase[]) {
  return terms(project, config, JSON.stringify({ phases, ...options }));
}

const terms = memoLast((project: Project, config: Config, json: string) => {
  const options: Partial<RunOptions> = JSON.parse(json);
  const problems = routeProblems(config, personasIn(options), process.env);
  return {
    canRun: problems.length === 0,
    lines: problems.length > 0 ? problems : describeTerms(project, config, options),
  };
});

/** Lines such as "Cap: 5M tokens". */
export function Terms({ lines }: { lines: string[] }) {
  return lines.map((text) => {
    const [, label = '', rest = text] = /^([^:]+: )(.*)$/s.exec(text) ?? [];
    return <StyledParagraph key={text} line={[muted(label), span(rest)]} />;
  });
}
