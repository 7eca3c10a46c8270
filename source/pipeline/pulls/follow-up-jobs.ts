import { on } from '../../forge/failures.ts';
import { ForgeError } from '../../forge/forge.ts';
import { withTally } from '../../forge/tally.ts';
import { workOf } from '../../model/attempt.ts';
import type { Identity } from '../../model/board.ts';
import { identityOf } from '../../model/identity.ts';
import type { FollowUpItem } from '../../model/pull-events.ts';
import { openedOf, type Pull, tallyOf } from '../../model/pulls.ts';
import { attemptOf } from '../../model/state.ts';
import { RemoteError } from '../../workspace/remote.ts';
import { rebaseWork } from '../commits/work.ts';
import { passesOnFinalTree } from '../deliver/job.ts';
import type { GateNeeds } from '../gates/run-gates.ts';
import type { Needs } from '../job-context.ts';
import { followUpOf } from './events.ts';
import { moveOf } from './news.ts';

type FollowNeeds = Needs<'journal' | 'openWorkspace' | 'openPullAccess' | 'signal'>;

const mergeMessage = (pull: Pull) => `Merge ${openedOf(pull).base} into ${openedOf(pull).branch}`;

/** The branch as the remote has it now, with whatever others have pushed. Null, and the follow-up over, if it cannot be worked on. */
async function latestHead({ journal, openPullAccess, signal }: FollowNeeds, key: string): Promise<string | null> {
  const { forge, remote } = await openPullAccess();
  const { pull } = followUpOf(journal.state, key);
  const { number, branch } = openedOf(pull);
  const { state, base } = await forge.pullRequest(number);
  for (const event of moveOf(pull, base)) journal.record(event);
  // As in an outage, the work is kept. It goes on if the pull request leaves the queue unmerged.
  if (state === 'open' && (await forge.isQueued(number)))
    throw new ForgeError({ kind: 'rejected', message: `#${number} is in the merge queue, where it takes no push.` });
  const head = state === 'open' ? await remote.fetchBranch(branch, signal) : null;
  if (state !== 'open') journal.record({ type: 'pull_request_ended', pull: pull.id, state });
  else if (head === null)
    journal.record({ type: 'follow_up_failed', key, reason: `The remote no longer has ${branch}.` });
  return head;
}

export async function startFollowUp(context: FollowNeeds, key: string, lane: number): Promise<void> {
  const { journal, signal } = context;
  const { remote, boardAfterMerge } = await context.openPullAccess();
  const workspace = await context.openWorkspace();
  const head = await latestHead(context, key);
  if (head === null) return;
  const { pull, followUp } = followUpOf(journal.state, key);

  const hasConflict = followUp.items.some(({ kind }) => kind === 'conflict');
  const theirs = hasConflict ? await remote.fetchBase(signal, openedOf(pull).base) : null;
  const boardEdit = theirs === null ? null : boardAfterMerge(pull, head, theirs);
  const merge =
    theirs === null
      ? null
      : await workspace.startMerge(lane, { ours: head, theirs, message: mergeMessage(pull), boardEdit });
  const unresolved = merge?.sharedConflicts.filter((path) => !(boardEdit && path === pull.board)) ?? [];
  if (unresolved.length > 0) {
    const reason = `There is a conflict in ${unresolved.join(', ')}, which no agent may edit.`;
    journal.record({ type: 'follow_up_failed', key, reason });
    return;
  }

  const isStale = (item: FollowUpItem) =>
    item.kind === 'check' ? item.commit !== head : item.kind === 'conflict' && !merge;
  const stale = followUp.items.filter(isStale).map(({ id }) => id);
  const { id, work } = attemptOf(journal.state, key);
  const branch = work?.branch ?? (await workspace.freeBranch(id));
  journal.record({ type: 'follow_up_started', key, head, merging: merge && theirs, stale });
  if (stale.length === followUp.items.length) return;

  const { base, commit, conflicts } = merge ?? { base: head, commit: head, conflicts: [] };
  // Where only the board conflicted, there is nothing for Lucy to do.
  const byHand = merge !== null && conflicts.length === 0;
  journal.record({ type: 'feature_started', key, branch, base, commit, byHand, conflicts });
  await workspace.setBranch(branch, commit);
}

/** One try at pushing. If someone else has pushed meanwhile, the job is still listed, and so runs again. */
export async function pushFollowUp(
  context: FollowNeeds & GateNeeds & Needs<'isWanted'>,
  { key }: Identity,
  lane: number,
): Promise<void> {
  const { journal, signal } = context;
  const { remote } = await context.openPullAccess();
  const workspace = await context.openWorkspace();
  const { pull, followUp } = followUpOf(journal.state, key);
  const { merging } = followUp;
  const attempt = attemptOf(journal.state, key);
  const work = workOf(attempt);
  const finish = async (commit: string | null) => {
    if (commit !== null) await remote.fastForward(pull.branch, commit);
    await workspace.deleteBranch(work.branch);
    journal.record({ type: 'follow_up_finished', key, commit });
  };
  if (work.commit === work.base && merging === null) return finish(null);

  const head = await latestHead(context, key);
  if (head === null) return;
  const { landingCommit } = attempt;
  if (landingCommit !== null && (await remote.contains(head, landingCommit))) return finish(landingCommit);
  if (merging !== null && head !== followUp.head) {
    // Their commits may have changed the conflict, or resolved it.
    journal.record({ type: 'feature_retried', ...identityOf(attempt) });
    return;
  }
  if (merging === null && head !== work.base) {
    const { commit, conflicts } = await rebaseWork(workspace.lane(lane), work, head);
    journal.record({ type: 'work_rebased', key, base: head, commit, conflicts });
    return workspace.setBranch(work.branch, commit);
  }
  if (!(await passesOnFinalTree(context, key, lane))) return;

  const made = () =>
    merging === null ? work.commit : workspace.commitMerge(work.commit, [head, merging], mergeMessage(pull));
  // A push that a killed runner left under way may yet arrive, so every try pushes the same commit.
  const commit = landingCommit ?? (await made());
  const tree = await workspace.treeOf(commit);
  if (!context.isWanted()) return;
  journal.record({ type: 'landing_started', key, commit, tree, context: null });
  const { branch } = openedOf(pull);
  try {
    await remote.push(commit, branch, signal);
  } catch (error) {
    if (!(error instanceof RemoteError)) throw error;
    // The remote answers and nobody else has pushed, so a hook or a rule refused it, and would again.
    if ((await remote.fetchBranch(branch, signal)) === head)
      journal.record({ type: 'follow_up_failed', key, reason: `The push was refused.\n${error.message}` });
    return;
  }
  await finish(commit);
}

/** The forge looks for our reply before it posts one, so this can be run again. A deleted comment needs none. */
export async function reportFollowUp({ journal, openPullAccess }: FollowNeeds, key: string): Promise<void> {
  const { forge, replyTo, withFollowUp } = await openPullAccess();
  const { pull, followUp } = followUpOf(journal.state, key);
  const { number } = openedOf(pull);
  const attempt = journal.state.attempts[key];
  const tally = tallyOf(pull);
  // The round is counted first, since a clone that finds every comment answered does not come here again.
  if (followUp.outcome !== 'over_limit') {
    const { body } = await forge.pullRequest(number);
    const told = followUp.outcome === 'pushed' && attempt ? withFollowUp(body, followUp, attempt) : body;
    const fitting = [told, body].map((text) => withTally({ number, body: text }, tally));
    const longer = fitting.find(({ length }) => length <= forge.bodyLimit) ?? told;
    if (longer !== body) await forge.updateBody(number, longer);
  }
  for (const item of followUp.items) {
    // A bot may answer every reply, and past the limit nothing else would end that.
    if (item.kind === 'comment' && !(item.isBot && followUp.outcome === 'over_limit'))
      await forge.reply(number, item, replyTo(item, followUp, attempt)).catch(on(['not_found'], () => {}));
  }
  journal.record({ type: 'follow_up_reported', key });
}
