import { relative } from 'node:path';
import { layerFiles } from '../../config/layers.ts';
import { openSprint } from '../../personas/briefs/planning.ts';
import { adoptChecks } from '../../setup/save-survey.ts';
import { dataPaths } from '../../storage/data-folder.ts';
import { saveSprint } from '../../tasks/edit-board.ts';
import { readText } from '../../text/read-text.ts';
import { dirtyPaths } from '../../workspace/repository.ts';
import type { Runner } from '../runner.ts';
import { commitBoard, noteProgress } from './board.ts';
import { runOf } from './lookups.ts';

const sameWords = (one: string, other: string) => one.replace(/\s+/g, ' ').trim() === other.replace(/\s+/g, ' ').trim();

/** Puts the drafted sprint on the board, unless the user has rewritten the plan that it was drawn from. */
export async function saveDraft(runner: Runner): Promise<void> {
  const { project, board } = runner;
  const { plan, options } = runOf(runner);
  const { draft, decision, answers } = plan;
  if (!draft) throw new Error('There is no draft to save');
  const onDisk = runner.redactor.text(readText(dataPaths(project).finalPlan) ?? '');
  if (onDisk.trim() !== '' && !sameWords(onDisk, draft.plan ?? '')) {
    runner.record({ type: 'plan_edited', plan: onDisk.trim() });
    return;
  }

  const into = options.planMode === 'quick' ? (openSprint(board)?.id ?? null) : null;
  const status = decision === 'approved' ? 'in_progress' : 'planning';
  const { sprint } = saveSprint(board.file, project.root, draft.sprint, { into, status });
  noteProgress(runner, {
    agent: 'Robin',
    sprint,
    feature: null,
    work: draft.sprint.features.map(({ title }) => `Planned: ${title}`),
    tests: [],
    issues: [],
    decisions: answers.map(({ question, answer }) => `${question} ${answer ?? '(not answered: assumed)'}`),
    next: [],
  });

  const configFile = layerFiles(project, options.configFile).project;
  const wasClean = !(await dirtyPaths(project.root))?.includes(relative(project.root, configFile));
  const adopts = decision === 'approved' && plan.adoptsGates;
  if (adopts) {
    adoptChecks(project, draft, options.configFile);
    runner.sources.refreshConfig();
  }
  await commitBoard(runner, adopts && wasClean ? [configFile] : []);
  runner.record({ type: 'sprint_saved', sprint });
}
