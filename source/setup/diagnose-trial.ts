// A run's trial for `doctor`: in a lane of its own, with no journal, and with each result given as it comes.

import { findObstacle } from '../checks/obstacles.ts';
import { runGate } from '../checks/run-gate.ts';
import { checksOf } from '../config/checks.ts';
import type { Config } from '../config/schema.ts';
import { HarnessError } from '../errors.ts';
import { describeLeftOutGate } from '../model/attention.ts';
import type { GateResult } from '../model/gates.ts';
import { describeRedGates, leaveOut } from '../model/gates.ts';
import type { Obstacle } from '../model/trial.ts';
import { isAcceptable } from '../model/trial.ts';
import { obstacleToCommit } from '../pipeline/gates/obstacles.ts';
import { trialMessage } from '../pipeline/trial/job.ts';
import { startSupervisor } from '../processes/supervisor.ts';
import { roleOfGate } from '../sandbox/role.ts';
import { acquireLock } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import { openWorkspace } from '../workspace/open-workspace.ts';
import { checksRunner } from '../workspace/run-checks.ts';
import type { Lane, Workspace } from '../workspace/workspace.ts';
import { type Diagnosis, diagnosesOf } from './diagnose.ts';

const LANE = 'doctor';

interface TrialRequest {
  project: Project;
  config: Config;
  /** The board and the other files that are not code. */
  sharedFiles: string[];
  signal: AbortSignal;
  show(diagnosis: Diagnosis): void;
  /** Called before each command that may take long. */
  announce(command: string): void;
}

interface TrialSite extends TrialRequest {
  lane: Lane;
  head: string;
}

const say = diagnosesOf('trial');
const blockedBy = ({ title, detail }: Obstacle) => say('fail', `${title}. ${detail}`);

export async function diagnoseTrial(request: TrialRequest): Promise<void> {
  const { project, config, show } = request;
  const lock = acquireLock(project.home);
  if (!lock) return show(say('warn', 'Not tried, since a runner is at work here. `harness stop` stops it.'));
  const supervisor = await startSupervisor(project.home);
  let workspace: Workspace | undefined;
  try {
    workspace = await openWorkspace(project, {
      vcs: 'auto',
      branch: null,
      target: null,
      sharedFiles: request.sharedFiles,
      supervisor,
      config: () => config,
      warn: (text) => show(say('warn', text)),
    });
    const site = { ...request, lane: workspace.lane(LANE), head: await workspace.head() };
    await site.lane.checkOut(site.head);
    const isNew = await workspace.isNewProject(site.head);
    if (isNew) show(say('ok', 'There is no code yet, so set-up and the gates wait for the first feature.'));
    if (isNew || (await tryChecks(site))) await tryCommit(site);
  } catch (error) {
    if (!(error instanceof HarnessError)) throw error;
    show(say(workspace ? 'fail' : 'warn', `Not tried. ${error.message}`));
  } finally {
    await workspace?.removeLanes(LANE);
    await supervisor.close();
    lock.release();
  }
}

/** Says whether the lane could be set up. */
async function tryChecks(site: TrialSite): Promise<boolean> {
  const { lane, head, signal, show } = site;
  const { setup, gates } = checksOf(site.project, site.config);
  const about = { persona: 'gates', feature: '', round: 1, base: head, lane: 1 };
  const runner = checksRunner({
    lane,
    commit: head,
    signal,
    runOnce(gate, isSetup) {
      site.announce(gate.run);
      return lane.exec(roleOfGate(gate, about, isSetup), (launcher) => runGate(gate, { launcher, signal }));
    },
  });

  const setUp = setup === null ? null : await runner.setUp(setup);
  if (setUp) show(judge(setUp));
  if (setUp?.passed === false) return false;
  for (const gate of gates.filter(({ when }) => when === 'round')) {
    const result = await runner.gate(gate);
    const isLeftOut = gate.optional && !result.passed && !result.denial;
    show(isLeftOut ? say('warn', describeLeftOutGate(leaveOut(gate, result)), explain(result)) : judge(result));
    if (isLeftOut && gate.fallback) show(judge(await runner.gate({ ...gate, run: gate.fallback })));
  }
  return true;
}

function judge(result: GateResult): Diagnosis {
  const isSetup = result.builtIn === 'setup';
  if (result.flaky) return say('warn', `${result.name} passed only on its second try`);
  if (result.passed) return say('ok', `${result.name} passed in ${result.seconds.toFixed(1)}s`);
  const obstacle = findObstacle(result);
  if (obstacle) return blockedBy(obstacle);
  return say(isSetup ? 'fail' : 'warn', describeRedGates([result]), fixOf(result, isSetup ? 'setup' : 'gates'));
}

function explain(result: GateResult): string {
  return findObstacle(result)?.detail ?? result.output.trim();
}

function fixOf(result: GateResult, key: 'setup' | 'gates'): string {
  if (isAcceptable(result))
    return 'Fix these tests, or let only new failures count: `harness config set known_failures accept`.';
  return `Fix it, or correct "${key}" in harness.yaml. A lane has only what is committed: list other files under "copy".`;
}

async function tryCommit({ lane, head, config, signal, show, announce }: TrialSite): Promise<void> {
  if (!(await lane.checksCommits(head))) return;
  announce('git commit');
  const refusal = await lane.tryCommit(head, trialMessage(config), signal);
  signal.throwIfAborted();
  if (!refusal) return show(say('ok', 'a commit passed your hooks and signing'));
  const obstacle = obstacleToCommit(refusal);
  const fix = 'Make `git commit --allow-empty` pass in a fresh clone, or a run will ask Lucy to.';
  show(obstacle ? blockedBy(obstacle) : say('warn', 'A hook refused an empty commit:', refusal.output.trim(), fix));
}
