import { FIX_PREFIX } from '../../config/commit-message.ts';
import { landedInRun } from '../../model/features.ts';
import type { GateResult } from '../../model/gates.ts';
import type { Pull } from '../../model/pulls.ts';
import { draftOf } from '../../model/replies.ts';
import { runOf } from '../../model/state.ts';
import { failuresToFix } from '../../model/test-phase.ts';
import { oneLine } from '../../text/printable.ts';
import { RUN_LANE } from '../actions.ts';
import { stopIfGatesAreBlocked } from '../gates/obstacles.ts';
import { hasUntriedGates, tryGates } from '../gates/optional-gates.ts';
import type { Candidate, GateNeeds } from '../gates/run-gates.ts';
import { passesOn, runGates } from '../gates/run-gates.ts';
import type { Needs } from '../job-context.ts';
import { featuresUnderTest, pullUnderTest } from './subject.ts';

const BASE_VARIABLE = 'HARNESS_BASE';

/** The gates that have not passed on the target's code yet. Lanes are made anew, so nothing that a feature left helps. */
export async function gateSprint(context: GateNeeds): Promise<void> {
  const { journal, settings } = context;
  const workspace = await context.openWorkspace();
  if (hasUntriedGates(runOf(journal.state), settings.config)) await tryGates(context);
  await workspace.removeLanes();
  context.gates.built.clear();
  const pull = pullUnderTest(journal.state);
  const commit = pull?.commit ?? (await workspace.head());
  const [first] = landedInRun(journal);
  const base = pull?.baseCommit ?? (first && journal.receipts.get(first.key)?.work?.base) ?? commit;
  const round = runOf(journal.state).test.iterations.length + 1;
  const candidate = { feature: null, round, lane: RUN_LANE, base, commit };
  const gates = await runGates(context, candidate, settings.checks.gates, await earlierPasses(context, candidate));
  await stopIfGatesAreBlocked(context, { base, commit }, gates);
  journal.record({ type: 'sprint_gated', gates });
}

async function earlierPasses(context: GateNeeds, { base, commit }: Candidate): Promise<GateResult[]> {
  const { journal, settings } = context;
  const workspace = await context.openWorkspace();
  const last = journal.receipts.get(landedInRun(journal).at(-1)?.key ?? '');
  // A gate that looks only at what differs from its base has not yet seen the sprint as a whole.
  const goesByBase = async () =>
    settings.checks.gates.some(({ run }) => run.includes(BASE_VARIABLE)) || workspace.mentions(commit, BASE_VARIABLE);
  const ofLast = last && (last.work?.base === base || !(await goesByBase())) ? last.gates : [];
  const passes = await passesOn(context, await workspace.treeOf(commit), [
    ...runOf(journal.state).test.gates,
    ...ofLast,
  ]);
  // A gate that needed a second try was reported as flaky then, so it is not reported again.
  return passes.map((pass) => ({ ...pass, flaky: false }));
}

export async function addFixes({ journal, tasks }: Needs<'journal' | 'tasks'>): Promise<void> {
  const failures = failuresToFix(runOf(journal.state).test.iterations.at(-1));
  const byTitle = new Map(failures.map((failure) => [oneLine(failure.title), failure]));
  const drafts = [...byTitle].map(([title, { detail }]) =>
    draftOf(FIX_PREFIX + title, {
      description: detail,
      acceptance_criteria: [`The cause of this failure is fixed, and a test or gate would catch its return: ${title}`],
      priority: 'high',
    }),
  );
  const sprint = featuresUnderTest(journal, tasks.board).at(-1)?.sprint ?? null;
  const keys = tasks.addFeatures(sprint, drafts);
  await tasks.commit();
  journal.record({ type: 'fixes_added', keys, failures: [...byTitle.keys()] });
}

/** Adds what was tried to the pull request's body. It replaces an earlier report, so this can be run again. */
export async function reportOnPull(
  { journal, openPullAccess }: Needs<'journal' | 'openPullAccess'>,
  pull: Pull,
): Promise<void> {
  const { forge, withTestReport } = await openPullAccess();
  if (pull.opened) {
    const { number } = pull.opened;
    const { body } = await forge.pullRequest(number);
    const longer = withTestReport(body, pull);
    if (longer !== body) await forge.updateBody(number, longer);
  }
  journal.record({ type: 'pull_request_tested' });
}
