import { existsSync } from 'node:fs';
import { redactorOf } from '../../agents/redact.ts';
import { commitMessageOf } from '../../config/commit-message.ts';
import type { Account } from '../../model/account.ts';
import type { Attempt, Work } from '../../model/attempt.ts';
import { workOf } from '../../model/attempt.ts';
import { attemptOf } from '../../model/state.ts';
import { withoutClosings, withoutMentions } from '../../text/closing.ts';
import type { RunPolicy } from '../../workspace/policy.ts';
import type { Lane } from '../../workspace/workspace.ts';
import type { Needs, RunSettings } from '../job-context.ts';

export function policyOf({ config, secrets }: RunSettings): RunPolicy {
  return { ...config.policy, secrets };
}

export function withoutSecrets({ secrets }: RunSettings, text: string): string {
  return redactorOf(secrets.map(({ value }) => value)).text(text);
}

export function commitMessage(settings: RunSettings, attempt: Attempt, account?: Account): string {
  const { config, hiddenToken } = settings;
  // In a run that uses a forge, the message is on its way there. A mention in the user's template is meant.
  const feature = hiddenToken ? { ...attempt, title: withoutMentions(attempt.title) } : attempt;
  const message = withoutSecrets(settings, commitMessageOf(config.commit_message, feature, account));
  return hiddenToken ? withoutClosings(message) : message;
}

/** Puts what is in the lane on the feature's branch. Says whether the lane was there. */
export async function saveWork(
  { journal, settings, openWorkspace, lackOfRoom }: Needs<'journal' | 'settings' | 'openWorkspace' | 'lackOfRoom'>,
  key: string,
  laneNumber: number,
): Promise<boolean> {
  const workspace = await openWorkspace();
  const attempt = attemptOf(journal.state, key);
  const { branch, base } = workOf(attempt);
  const lane = workspace.lane(laneNumber);
  if (!existsSync(lane.directory)) return false;
  try {
    const commit = await lane.save(base, commitMessage(settings, attempt));
    const isIdle = attempt.rounds.tree !== null && attempt.rounds.tree === (await workspace.treeOf(commit));
    journal.record({ type: 'work_saved', key, commit, isIdle, dropped: lane.droppedEdits() });
    await workspace.keepWork({ branch, base, commit }, policyOf(settings));
    return true;
  } catch (error) {
    // The lane holds the only copy, so it must not pass to another feature. Resuming saves it.
    const lack = lackOfRoom();
    throw lack ? journal.halt(lack) : error;
  }
}

export async function rebaseWork(
  lane: Lane,
  { base, commit }: Pick<Work, 'base' | 'commit'>,
  onto: string,
): Promise<{ commit: string; conflicts: string[] }> {
  if (base === onto) return { commit, conflicts: [] };
  if (commit === base) return { commit: onto, conflicts: [] };
  const rebase = await lane.rebase(commit, base, onto);
  return { commit: rebase.commit, conflicts: rebase.kind === 'conflict' ? rebase.paths : [] };
}
