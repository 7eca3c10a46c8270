import { runOf } from '../../model/state.ts';
import type { Needs } from '../shared/job-context.ts';
import { openSprint } from './brief.ts';

const sameWords = (one: string, other: string) => one.replace(/\s+/g, ' ').trim() === other.replace(/\s+/g, ' ').trim();

/** Puts the drafted sprint on the board, unless the user has rewritten the plan that it was drawn from. */
export async function saveDraft({
  journal,
  tasks,
  settings,
  planFile,
}: Needs<'journal' | 'tasks' | 'settings' | 'planFile'>): Promise<void> {
  const { plan, options } = runOf(journal.state);
  const { draft, decision, answers } = plan;
  if (!draft) throw new Error('Expected a draft to save, and there is none');
  const onDisk = planFile.read() ?? '';
  if (onDisk.trim() !== '' && !sameWords(onDisk, draft.plan ?? '')) {
    journal.record({ type: 'plan_edited', plan: onDisk.trim() });
    return;
  }

  const into = options.planMode === 'quick' ? (openSprint(tasks.board)?.id ?? null) : null;
  const sprint = tasks.saveSprint(draft.sprint, { into, status: decision === 'approved' ? 'in_progress' : 'planning' });
  tasks.addProgress({
    agent: 'Robin',
    sprint,
    feature: null,
    work: draft.sprint.features.map(({ title }) => `Planned: ${title}`),
    tests: [],
    issues: [],
    decisions: answers.map(({ question, answer }) => `${question} ${answer ?? '(not answered: assumed)'}`),
    next: [],
  });
  await tasks.commit(decision === 'approved' && plan.adoptsGates ? await settings.adoptChecks(draft) : []);
  journal.record({ type: 'sprint_saved', sprint });
}
