import { isOnlyInstallSteps } from '../../checks/installs.ts';
import { findObstacle } from '../../checks/obstacles.ts';
import { commitMessageOf } from '../../config/commit-message.ts';
import { limitsOf } from '../../config/limits.ts';
import type { Config } from '../../config/schema.ts';
import type { GateResult } from '../../model/gates.ts';
import { allPassed } from '../../model/gates.ts';
import { runOf } from '../../model/state.ts';
import type { HookRefusal, Lane } from '../../workspace/workspace.ts';
import { RUN_LANE } from '../actions.ts';
import { obstacleToCommit, refusedCommit } from '../gates/obstacles.ts';
import { tryGates } from '../gates/optional-gates.ts';
import type { GateNeeds } from '../gates/run-gates.ts';
import { gatesDue } from '../gates/run-gates.ts';
import { gatesStep, inStep } from '../turns/step.ts';

export async function runTrial(context: GateNeeds): Promise<void> {
  const { journal } = context;
  const workspace = await context.openWorkspace();
  const head = await workspace.head();
  // Gates that this run's plan brought in cannot pass until its first feature exists.
  const isExempt = runOf(journal.state).plan.adoptsGates || (await workspace.isNewProject(head));
  const gates = isExempt ? passOverGates(context) : await tryWithFallbacks(withProgress(context));
  const isSetUp = allPassed(gates.filter(({ builtIn }) => builtIn === 'setup'));
  const refusal = isSetUp ? await tryCommit(context, head) : null;

  const { overruled } = runOf(journal.state).trial;
  const obstacles = [...gates.filter(({ passed }) => !passed).map(findObstacle), refusal && obstacleToCommit(refusal)];
  // Hooks may need a set-up that has not run.
  const counted = obstacles.filter((found) => found && !(isExempt && found.program));
  const obstacle = counted.find((found) => found && !overruled.includes(found.title)) ?? null;
  const commit = refusal && !isExempt ? [asRedGate(refusal, await workspace.treeOf(head))] : [];
  // In place, what is red may be the doing of a feature that has not landed.
  const holdsWork = workspace.vcs === 'off' && Object.values(journal.state.attempts).some(({ round }) => round > 0);
  context.signal.throwIfAborted();
  // With one lane and no planning left, Lucy's turn is next, so setting her lane up ahead would save no time.
  const hasTime = runOf(journal.state).phase === 'plan' || isParallel(context);
  if (isSetUp && !isExempt && hasTime) allowReadying(context, workspace.gateLane(RUN_LANE));
  journal.record({ type: 'trial_ended', gates: holdsWork ? [] : [...gates, ...commit], obstacle });
}

export function trialMessage({ commit_message }: Config): string {
  return commitMessageOf(commit_message, { id: 'trial-1', title: 'Try the hooks before any work', sprint: 'trial' });
}

/** Journals each command as it starts, so that a long trial shows where it is. */
function withProgress(context: GateNeeds): GateNeeds {
  const { journal, gates } = context;
  let part: string | null = null;
  const run: typeof gates.run = (gate, tree, site, isSetup) => {
    if (!isSetup && mayReadyBesideGates(context)) allowReadying(context, site.lane);
    // Set-up may run in several parts.
    if (part !== gate.name) journal.record({ type: 'trial_reached', what: gate.name });
    part = gate.name;
    return gates.run(gate, tree, site, isSetup);
  };
  return { ...context, gates: { ...gates, run } };
}

/**
 * With no gate that is sure to stay, the trial may yet need Lucy's lane itself. A project that is run in one lane may
 * not bear two things at once, so there only an install is trusted to leave the gates' services alone.
 */
function mayReadyBesideGates(context: GateNeeds): boolean {
  const { settings } = context;
  const staysInGateLane = gatesDue(settings, 'round').some(({ optional }) => !optional);
  return staysInGateLane && (isParallel(context) || isOnlyInstallSteps(settings.checks.setup ?? ''));
}

function isParallel({ journal, settings }: GateNeeds): boolean {
  return limitsOf(runOf(journal.state).options, settings.config).lanes > 1;
}

function allowReadying({ journal, settings }: GateNeeds, gateLane: Lane): void {
  const { trial, options } = runOf(journal.state);
  if (settings.checks.setup !== null && options.vcs !== 'off' && trial.readying === null)
    journal.record({ type: 'setup_passed', lasts: gateLane.hasLastingSetup() });
}

function passOverGates({ journal, settings }: GateNeeds): GateResult[] {
  const tried = settings.checks.gates.filter(({ optional }) => optional).map(({ run }) => run);
  if (tried.length > 0) journal.record({ type: 'optional_gates_tried', tried, leftOut: [] });
  return [];
}

async function tryWithFallbacks(context: GateNeeds): Promise<GateResult[]> {
  const leftOut = () => runOf(context.journal.state).leftOut;
  const before = leftOut().length;
  const results = await tryGates(context);
  const hasNewFallback = leftOut().some(({ fallback }, position) => position >= before && fallback !== null);
  return hasNewFallback ? tryGates(context) : results;
}

async function tryCommit(context: GateNeeds, head: string): Promise<HookRefusal | null> {
  const { settings, signal } = context;
  const workspace = await context.openWorkspace();
  // The commit is tried in the lane that has just been set up, since set-up may install the hooks.
  const lane = gatesDue(settings, 'round').length > 0 ? workspace.gateLane(RUN_LANE) : workspace.lane(RUN_LANE);
  if (!(await lane.checksCommits(head))) return null;

  signal.throwIfAborted();
  context.journal.record({ type: 'trial_reached', what: 'commit' });
  const start = gatesStep({ feature: null, round: 1, lane: RUN_LANE });
  const refusal = await inStep(context, start, async (_step, transcript) => {
    transcript.write({ type: 'gate', name: 'commit', run: 'git commit' });
    transcript.flush();
    const refused = await lane.tryCommit(head, trialMessage(settings.config), signal);
    transcript.end({ ok: refused === null, summary: refused ? 'The commit was refused.' : '', tokens: 0 });
    return refused;
  });
  signal.throwIfAborted();
  return refusal;
}

function asRedGate(refusal: HookRefusal, tree: string): GateResult {
  return { ...refusedCommit(refusal), passed: false, exitCode: 1, seconds: 0, flaky: false, tree };
}
