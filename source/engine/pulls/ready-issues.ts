// `harness issues`: what a run with `--label` would start on, for a CI matrix that gives each issue a job.

import { ISSUES_SPRINT, openedOf, openPulls } from '../../model/pulls.ts';
import type { Project } from '../../storage/project.ts';
import { issueId, neededBy } from '../../tasks/issues.ts';
import { underTerms } from '../config-files.ts';
import { latestOptions, loadHistory } from '../load-history.ts';
import { forgeParts, forgeRedactor } from './connection.ts';
import { readIssues } from './prepare-run.ts';
import { findOurPulls } from './take-up.ts';

/** This tells the user of each labelled issue that it leaves out, and records nothing. */
export async function readyIssues(project: Project, label: string, tell: (line: string) => void) {
  const history = await loadHistory(project);
  const { config } = underTerms(project, history.state, latestOptions(project, history.state).configFile);
  const connection = await forgeParts.connect(project, config);
  const issues = await readIssues(connection.forge, { issues: [], label }, undefined, tell);
  // The journal may be behind with a pull request that has ended.
  const stillOpen = (await connection.forge.ownPullRequests()).map(({ number }) => number);
  const pulls = [
    ...openPulls(history.state).map((pull) => ({ ...openedOf(pull), features: pull.features })),
    ...(await findOurPulls(connection, { project, history, board: null })),
  ].filter(({ number }) => stillOpen.includes(number));

  const ready = issues.filter((issue) => {
    const key = `${ISSUES_SPRINT}/${issueId(issue.number)}`;
    const pull = pulls.find(({ features }) => features.some((feature) => feature.key === key));
    const [needed] = neededBy(issue, issues);
    if (pull) tell(`Issue ${issue.number} is in the open pull request #${pull.number}: ${pull.url}`);
    else if (needed) tell(`Issue ${issue.number} waits for issue ${needed.number}.`);
    return !pull && !needed;
  });
  const redactor = forgeRedactor(config, connection);
  return ready.map(({ number, title }) => ({ number, title: redactor.text(title) }));
}
