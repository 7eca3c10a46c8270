import { accountOf } from '../../model/account.ts';
import type { Attempt } from '../../model/attempt.ts';
import { workOf } from '../../model/attempt.ts';
import type { Feedback } from '../../model/events.ts';
import { attemptOf } from '../../model/state.ts';
import { bullets } from '../../text/markdown.ts';
import type { Commit } from '../../workspace/workspace.ts';
import { stopIfCommitIsBlocked } from '../shared/obstacles.ts';
import type { Candidate, GateNeeds } from '../shared/run-gates.ts';
import { gatesDue, runGates, setUpWorkLane } from '../shared/run-gates.ts';
import { commitMessage, policyOf } from '../shared/work.ts';

export async function checkWork(context: GateNeeds, key: string, lane: number): Promise<void> {
  const { journal, settings } = context;
  const workspace = await context.openWorkspace();
  const attempt = attemptOf(journal.state, key);
  const { branch, base, commit: saved } = workOf(attempt);
  const candidate = { feature: key, round: Math.max(attempt.round, 1), lane, base, commit: saved };

  const { commit, rejection, warnings: aboutHooks } = await commitWork(context, candidate, attempt);
  const gates = rejection ? [] : await runGates(context, { ...candidate, commit }, gatesDue(settings, 'round'));
  const commands = settings.checks.gates.map(({ run }) => run);
  const [tree, baseTree, files, weakened] = await Promise.all([
    workspace.treeOf(commit),
    workspace.treeOf(base),
    workspace.changedFiles(base, commit),
    workspace.weakenedChecks(base, commit, commands),
  ]);
  const warnings = [...aboutHooks, ...settings.takeWarnings()];
  const found = { rejection, gates, files, weakened, warnings, needsProof: settings.config.proof.mode !== 'off' };
  journal.record({ type: 'work_checked', key, commit, tree, baseTree, ...found });
  if (rejection) await workspace.keepWork({ branch, base, commit }, policyOf(settings));
  else await workspace.setBranch(branch, commit);
}

/** Makes the saved work a commit that could land, if the policy and the hooks allow it. */
async function commitWork(
  context: GateNeeds,
  candidate: Candidate,
  attempt: Attempt,
): Promise<{ commit: string; rejection: Feedback | null; warnings: string[] }> {
  const { settings, signal } = context;
  const { base, commit: saved } = candidate;
  const workspace = await context.openWorkspace();
  const refuse = (from: Feedback['from'], text: string) => ({ commit: saved, rejection: { from, text }, warnings: [] });
  const violations = await workspace.violations(base, saved, policyOf(settings));
  if (violations.length > 0) return refuse('policy', bullets(violations));

  // Hooks may need what `setup` installs. If it fails, the gates will say so.
  await setUpWorkLane(context, candidate);
  const [full, bare] = [commitMessage(settings, attempt, accountOf(attempt)), commitMessage(settings, attempt)];
  let made = await commitInQueue(context, candidate, full);
  // A hook may have rules on the body or the type, and those are not worth a round.
  if (made.kind === 'rejected' && made.isAboutMessage && full !== bare && !signal.aborted)
    made = await commitInQueue(context, candidate, bare);
  signal.throwIfAborted();
  if (made.kind === 'rejected') {
    await stopIfCommitIsBlocked(context, candidate, made);
    return refuse('hooks', made.output);
  }

  const isRewritten = made.tree !== (await workspace.treeOf(saved));
  const added = isRewritten ? await workspace.violations(base, made.commit, policyOf(settings)) : [];
  if (added.length > 0) return refuse('policy', bullets(added));
  return { commit: made.commit, rejection: null, warnings: made.warnings };
}

/** A hook may run the tests, so one that fails beside another lane is tried again alone, as a gate is. */
async function commitInQueue(context: GateNeeds, { lane, base, commit }: Candidate, message: string): Promise<Commit> {
  const { gates, signal } = context;
  const workspace = await context.openWorkspace();
  const make = () => workspace.lane(lane).commit(commit, base, message, signal);
  const { result, hadCompany } = await gates.queue.beside(signal, make);
  return result.kind === 'rejected' && !result.isAboutMessage && hadCompany ? gates.queue.alone(signal, make) : result;
}
