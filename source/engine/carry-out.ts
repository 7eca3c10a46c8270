import type { Job } from '../workflow/actions.ts';
import { addFixes, commitBoard, publishStatus, reconcile, splitIntoParts } from './jobs/board.ts';
import { checkWork, startFeature } from './jobs/feature.ts';
import { landFeature } from './jobs/land.ts';
import { checkBaseline, gateSprint } from './jobs/run-gates.ts';
import { saveDraft } from './jobs/sprint.ts';
import { playTurn } from './jobs/turn.ts';
import { undoFeatures } from './jobs/undo.ts';
import type { Runner } from './runner.ts';

/** A job may be cut off anywhere and carried out again: it counts only once it has journalled its result. */
export async function carryOut(runner: Runner, job: Job, signal: AbortSignal): Promise<void> {
  switch (job.type) {
    case 'turn':
      return playTurn(runner, job, signal);
    case 'start':
      return startFeature(runner, job.feature, job.lane);
    case 'check':
      return checkWork(runner, job.feature, job.lane, signal);
    case 'land':
      return landFeature(runner, job.feature, job.lane, signal);
    case 'split':
      return splitIntoParts(runner, job.feature);
    case 'publish':
      return publishStatus(runner, job.feature, job.status);
    case 'reconcile':
      return reconcile(runner, job.feature);
    case 'baseline':
      return checkBaseline(runner, job.lane, signal);
    case 'sprint_gates':
      return gateSprint(runner, job.lane, signal);
    case 'undo':
      return undoFeatures(runner, job.lane, signal);
    case 'save_sprint':
      return saveDraft(runner);
    case 'add_fixes':
      return addFixes(runner);
    case 'end_code':
      await commitBoard(runner);
      runner.record({ type: 'code_ended', outcome: job.outcome });
  }
}
