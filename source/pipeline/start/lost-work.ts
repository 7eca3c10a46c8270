import { identityOf } from '../../model/identity.ts';
import type { Action } from '../actions.ts';
import type { Needs } from '../job-context.ts';

/** Git prunes the work of a branch that the user deleted. That is looked for only once a job has failed. */
export function orStartAgain(action: Action): Action {
  if (action.type !== 'job' || action.feature === null) return action;
  const key = action.feature;
  return {
    ...action,
    async run(context) {
      try {
        await action.run(context);
      } catch (error) {
        if (context.signal.aborted || !(await startAgainIfLost(context, key))) throw error;
      }
    },
  };
}

/** Says whether the work was lost. */
export async function startAgainIfLost(
  { journal, openWorkspace }: Needs<'journal' | 'openWorkspace'>,
  key: string,
): Promise<boolean> {
  const attempt = journal.state.attempts[key];
  if (!attempt?.work || attempt.stage === 'landed') return false;
  const { branch, base, commit } = attempt.work;
  const workspace = await openWorkspace();
  const hasBase = await workspace.hasCommit(base);
  if (hasBase && (await workspace.hasCommit(commit))) return false;

  if (!hasBase || (await workspace.branchTip(branch)) === null) journal.record({ type: 'work_lost', key, branch });
  else if (attempt.stage === 'start') return false;
  // The user rewrote the branch, and starting takes up what is on it now.
  else journal.record({ type: 'feature_retried', ...identityOf(attempt) });
  return true;
}
