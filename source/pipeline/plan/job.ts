import { describeAnswers } from '../../model/plan-phase.ts';
import { runOf } from '../../model/state.ts';
import { plural } from '../../text/quantities.ts';
import { readEdit } from '../briefs/plan-file.ts';
import type { Needs } from '../job-context.ts';
import { openSprint } from './brief.ts';

/** Puts the drafted sprint on the board, unless the user has edited the plan's file since Robin wrote it. */
export async function saveDraft({
  journal,
  tasks,
  settings,
  planFile,
}: Needs<'journal' | 'tasks' | 'settings' | 'planFile'>): Promise<void> {
  const { plan, options } = runOf(journal.state);
  const { draft, decision, answers, assumptions } = plan;
  if (!draft) throw new Error('Expected a draft to save, and there is none');
  const edit = readEdit(draft, planFile.read());
  if (edit) {
    journal.record({ type: 'plan_edited', ...edit });
    return;
  }

  const into = options.planMode === 'quick' ? (openSprint(tasks.board)?.id ?? null) : null;
  const sprint = tasks.saveSprint(draft.sprint, { into, status: decision === 'approved' ? 'in_progress' : 'planning' });
  tasks.addProgress({
    agent: 'Robin',
    sprint,
    feature: null,
    work: [`Planned ${draft.sprint.name}, in ${plural(draft.sprint.features.length, 'feature')}`],
    tests: [],
    issues: [],
    decisions: [...describeAnswers(answers), ...assumptions.map((assumption) => `Assumed: ${assumption}`)],
    next: [],
  });
  await tasks.commit(
    decision === 'approved' && (plan.adoptsGates || draft.start) ? await settings.adoptChecks(draft) : [],
  );
  journal.record({ type: 'sprint_saved', sprint });
}
