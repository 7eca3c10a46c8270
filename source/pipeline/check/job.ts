import { accountOf } from '../../model/account.ts';
import type { Attempt } from '../../model/attempt.ts';
import { workOf } from '../../model/attempt.ts';
import { describeLeftOutEdit } from '../../model/attention.ts';
import type { Feedback } from '../../model/events.ts';
import { allPassed, describeRedGates } from '../../model/gates.ts';
import type { LeftOutEdit } from '../../model/left-out.ts';
import { attemptOf } from '../../model/state.ts';
import type { FoundWarning } from '../../model/warnings.ts';
import { bullets, joinParts } from '../../text/markdown.ts';
import type { Commit } from '../../workspace/workspace.ts';
import { commitMessage, policyOf } from '../commits/work.ts';
import { stopIfCommitIsBlocked } from '../gates/obstacles.ts';
import type { Candidate, GateNeeds } from '../gates/run-gates.ts';
import { candidateOf, gatesDue, runGates, setUpWorkLane } from '../gates/run-gates.ts';

export async function checkWork(context: GateNeeds, key: string, lane: number): Promise<void> {
  const { journal, settings } = context;
  const workspace = await context.openWorkspace();
  const attempt = attemptOf(journal.state, key);
  const { branch, base } = workOf(attempt);
  const candidate = candidateOf(attempt, lane);

  const { commit, rejection: refusal, warnings: aboutHooks } = await commitWork(context, candidate, attempt);
  const gates = refusal ? [] : await runGates(context, { ...candidate, commit }, gatesDue(settings, 'round'));
  const ignored = refusal ? [] : await findIgnoredSource(context, { ...candidate, commit }, attempt, gates.length > 0);
  const rejection = refusal ?? rejectionOf(ignored, allPassed(gates) ? '' : describeRedGates(gates));
  const commands = settings.checks.gates.map(({ run }) => run);
  const [tree, baseTree, files, weakened] = await Promise.all([
    workspace.treeOf(commit),
    workspace.treeOf(base),
    workspace.changedFiles(base, commit),
    workspace.weakenedChecks(base, commit, commands),
  ]);
  const warnings = [...aboutHooks, ...settings.takeWarnings()];
  const found = {
    rejection,
    ignored,
    gates,
    files,
    weakened,
    warnings,
    needsProof: settings.config.proof.mode !== 'off',
  };
  journal.record({ type: 'work_checked', key, commit, tree, baseTree, ...found });
  if (rejection) await workspace.keepWork({ branch, base, commit }, policyOf(settings));
  else await workspace.setBranch(branch, commit);
}

async function findIgnoredSource(
  context: GateNeeds,
  { lane, base, commit }: Candidate,
  attempt: Attempt,
  hasGates: boolean,
): Promise<LeftOutEdit[]> {
  const workspace = await context.openWorkspace();
  // The gates do not run twice on one tree, so what they build may no longer be there to compare with.
  if (attempt.rounds.tree === (await workspace.treeOf(commit)) && attempt.gates.length > 0)
    return attempt.leftOut.filter(({ why }) => why === 'ignored');
  const gated = hasGates ? workspace.gateLane(lane).directory : null;
  return workspace
    .lane(lane)
    .ignoredSource({ since: attempt.startedAt, diff: () => workspace.diff(base, commit), gated });
}

/** Null unless the feature needs one of these edits. */
function rejectionOf(edits: LeftOutEdit[], more = ''): Feedback | null {
  const needed = edits.filter(({ isNeeded }) => isNeeded).map(describeLeftOutEdit);
  const advice =
    'Make the change in a way that can be committed, or do without it. If the feature needs it as it is, say that you are blocked.';
  return needed.length > 0 ? { from: 'policy', text: joinParts(bullets(needed), advice, more) } : null;
}

/** Makes the saved work a commit that could land, if the policy and the hooks allow it. */
async function commitWork(
  context: GateNeeds,
  candidate: Candidate,
  attempt: Attempt,
): Promise<{ commit: string; rejection: Feedback | null; warnings: FoundWarning[] }> {
  const { settings, signal } = context;
  const { base, commit: saved } = candidate;
  const workspace = await context.openWorkspace();
  const refuse = (from: Feedback['from'], text: string) => ({ commit: saved, rejection: { from, text }, warnings: [] });
  const violations = await workspace.violations(base, saved, policyOf(settings));
  if (violations.length > 0) return refuse('policy', bullets(violations));
  const incomplete = rejectionOf(attempt.leftOut.filter(({ why }) => why !== 'ignored'));
  if (incomplete) return refuse(incomplete.from, incomplete.text);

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
