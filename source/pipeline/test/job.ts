import { FIX_PREFIX } from '../../config/commit-message.ts';
import { landedInRun } from '../../model/features.ts';
import { draftOf } from '../../model/replies.ts';
import { runOf } from '../../model/state.ts';
import { failuresToFix } from '../../model/test-phase.ts';
import { oneLine } from '../../text/printable.ts';
import { RUN_LANE } from '../actions.ts';
import { stopIfGatesAreBlocked } from '../gates/obstacles.ts';
import { hasUntriedGates, tryGates } from '../gates/optional-gates.ts';
import type { GateNeeds } from '../gates/run-gates.ts';
import { runGates } from '../gates/run-gates.ts';
import type { Needs } from '../job-context.ts';
import { featuresUnderTest } from './brief.ts';

/** Every gate, afresh, in a new lane: nothing that a feature left behind may help the sprint to pass. */
export async function gateSprint(context: GateNeeds): Promise<void> {
  const { journal, settings } = context;
  const workspace = await context.openWorkspace();
  if (hasUntriedGates(runOf(journal.state), settings.config)) await tryGates(context);
  await workspace.removeLanes();
  context.gates.passes.clear();
  context.gates.built.clear();
  const commit = await workspace.head();
  const [first] = landedInRun(journal);
  const base = (first && journal.receipts.get(first.key)?.work?.base) ?? commit;
  const round = runOf(journal.state).test.iterations.length + 1;
  const gates = await runGates(context, { feature: null, round, lane: RUN_LANE, base, commit }, settings.checks.gates);
  await stopIfGatesAreBlocked(context, { base, commit }, gates);
  journal.record({ type: 'sprint_gated', gates });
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
