import { type Attempt, workOf } from '../../model/attempt.ts';
import type { Gate, GateResult } from '../../model/gates.ts';
import { allPassed } from '../../model/gates.ts';
import { runOf } from '../../model/state.ts';
import { excuse, nameTests } from '../../model/trial.ts';
import { joinParts } from '../../text/markdown.ts';
import { checksRunner } from '../../workspace/run-checks.ts';
import type { Lane } from '../../workspace/workspace.ts';
import type { Side } from '../actions.ts';
import type { Needs, RunSettings, StepSite } from '../job-context.ts';
import { gatesStep, inStep } from '../turns/step.ts';
import { stopIfGatesAreBlocked } from './obstacles.ts';

export type GateNeeds = Needs<
  'journal' | 'settings' | 'gates' | 'openWorkspace' | 'openTranscript' | 'lackOfRoom' | 'signal'
>;

/** A commit to be judged. */
export interface Candidate {
  feature: string | null;
  round: number;
  lane: number;
  base: string;
  commit: string;
  /** No feature waits for it yet. */
  isAhead?: boolean;
}

/** A feature's work as it stands. Work that was done by hand has had no round, and counts as the first. */
export function candidateOf(attempt: Attempt, lane: number): Candidate {
  const { base, commit } = workOf(attempt);
  return { feature: attempt.key, round: Math.max(attempt.round, 1), lane, base, commit };
}

export function gatesDue({ checks }: RunSettings, ...times: Gate['when'][]): Gate[] {
  return checks.gates.filter(({ when }) => times.includes(when));
}

/** Puts the commit in the work lane, and runs `setup` there if it needs that. Only a failure gives a result. */
export async function setUpWorkLane(context: GateNeeds, candidate: Candidate): Promise<GateResult[]> {
  if (context.settings.checks.setup === null) return [];
  const lane = (await context.openWorkspace()).lane(candidate.lane);
  await lane.checkOut(candidate.commit);
  return runInLane(context, candidate, lane, []);
}

/**
 * Sets a lane up before it is needed. If a gate lane would have to repeat its set-up at the first check, it gets only
 * the packages.
 */
export async function setUpAhead(context: GateNeeds, number: number, side: Side): Promise<void> {
  const { journal, settings, signal } = context;
  const { setup } = settings.checks;
  if (setup === null || context.lackOfRoom() || (side === 'gates' && settings.checks.gates.length === 0)) return;
  const workspace = await context.openWorkspace();
  const head = await workspace.head();
  const candidate = { feature: null, round: 1, lane: number, base: head, commit: head, isAhead: true };
  if (side === 'work') return void (await setUpWorkLane(context, candidate));

  const lane = workspace.gateLane(number);
  context.gates.built.delete(number);
  await lane.checkOut(head);
  if (runOf(journal.state).trial.readying?.setupLasts) await runInLane(context, candidate, lane, []);
  else await lane.copyPackages(setup, signal);
}

/**
 * The gates' results on the commit. One that has passed on this code, in this runner or among `earlier`, runs again only
 * if a later one may need what it built. A failed setup is the only result.
 */
export async function runGates(
  context: GateNeeds,
  candidate: Candidate,
  gates: Gate[],
  earlier: GateResult[] = [],
): Promise<GateResult[]> {
  // With no gate to run, a second lane would be set up for nothing.
  if (gates.length === 0) return setUpWorkLane(context, candidate);
  const { passes } = context.gates;
  const tree = await (await context.openWorkspace()).treeOf(candidate.commit);
  const keyOf = ({ name, run }: Pick<Gate, 'name' | 'run'>) => JSON.stringify([name, run, tree, candidate.base]);
  const known = gates.map((gate) => passOf(earlier, gate) ?? passes.get(keyOf(gate)));
  const lastNew = known.lastIndexOf(undefined);
  const standing = known.flatMap((pass, index) => (pass && (pass.leftNothing || index > lastNew) ? pass : []));
  if (lastNew < 0) return standing;

  const due = gates.filter((gate) => !passOf(standing, gate));
  const results = await runInGateLane(context, candidate, due);
  for (const result of results) if (result.passed) passes.set(keyOf(result), result);
  if (results.some(({ builtIn }) => builtIn)) return results;
  return gates.flatMap((gate) => passOf(standing, gate) ?? results.filter(({ name }) => name === gate.name));
}

/** The passes among these results that are about this tree, or one that differs from it in the board alone. */
export async function passesOn(context: GateNeeds, tree: string, results: GateResult[]): Promise<GateResult[]> {
  const workspace = await context.openWorkspace();
  const passed = results.filter((result) => result.passed);
  const same = new Set<string>();
  for (const other of new Set(passed.map((result) => result.tree)))
    if (await workspace.holdSameCode(other, tree)) same.add(other);
  return passed.filter((result) => same.has(result.tree));
}

/**
 * Leaves the gate lane holding the commit, and all that these gates build from it. A gate may need what an earlier one
 * built, so one that has passed is left out only while the lane is still as it left it.
 */
export async function runInGateLane(context: GateNeeds, candidate: Candidate, gates: Gate[]): Promise<GateResult[]> {
  const { feature, commit } = candidate;
  const { built } = context.gates;
  const workspace = await context.openWorkspace();
  const lane = workspace.gateLane(candidate.lane);
  const tree = await workspace.treeOf(commit);
  const last = built.get(candidate.lane);
  built.delete(candidate.lane);

  const isBuilt = feature !== null && last?.feature === feature && (await workspace.holdSameCode(last.tree, tree));
  await (isBuilt ? lane.dropEdits(commit) : lane.checkOut(commit));
  const kept = isBuilt ? gates.flatMap((gate) => passOf(last.results, gate) ?? []) : [];
  const due = gates.filter((gate) => !passOf(kept, gate));
  const results = [...kept, ...(await runInLane(context, candidate, lane, due))];
  if (allPassed(results)) built.set(candidate.lane, { feature, tree, results });
  return results;
}

export function passOf(results: GateResult[], gate: Gate): GateResult | undefined {
  return results.find(({ name, run, passed }) => passed && name === gate.name && run === gate.run);
}

/** Runs `setup` if the lane needs it, then the gates. The lane must hold the commit. */
async function runInLane(context: GateNeeds, candidate: Candidate, lane: Lane, gates: Gate[]): Promise<GateResult[]> {
  const { feature, base, commit, isAhead } = candidate;
  const { setup } = context.settings.checks;
  const needsSetup = setup !== null && (await lane.needsSetup(setup));
  if (!needsSetup && gates.length === 0) return [];

  const tree = await (await context.openWorkspace()).treeOf(commit);
  context.signal.throwIfAborted();

  const ended = await inStep(context, { ...gatesStep(candidate), isAhead }, async (step, transcript) => {
    const runner = runnerFor(context, { step, lane, base, transcript, signal: context.signal }, commit, tree);
    const setUp = needsSetup ? await runner.setUp(setup) : null;
    const results = setUp?.passed === false ? [setUp] : [];
    for (const gate of results.length === 0 ? gates : []) {
      const result = await runner.gate(gate);
      const leftNothing = result.passed && mayMeetLaterGate(context.settings, feature) && !(await lane.hasLeftFiles());
      results.push(leftNothing ? { ...result, leftNothing } : result);
    }
    transcript.end({
      ok: allPassed(results),
      summary: joinParts(...results.map(({ output }) => output.trim()), nameFailures(results)),
      tokens: 0,
    });
    return results;
  });
  if (feature !== null) await stopIfGatesAreBlocked(context, candidate, ended);
  return ended;
}

/** Whether a gate that is not due yet may come to this tree. With a teardown, gates may build outside the lane too. */
function mayMeetLaterGate({ checks, config }: RunSettings, feature: string | null): boolean {
  return (
    !config.teardown && checks.gates.some(({ when, fallback }) => when !== 'round' || (fallback && feature === null))
  );
}

/** The names go last in the transcript, so that a screen which follows it shows them. */
function nameFailures(results: GateResult[]): string {
  const failing = results.flatMap(({ passed, failingTests = [] }) => (passed ? [] : failingTests));
  return failing.length > 0 ? `Failed: ${nameTests(failing)}` : '';
}

function runnerFor({ gates, journal }: GateNeeds, site: StepSite, commit: string, tree: string) {
  const { lane, transcript, signal } = site;
  return checksRunner({
    lane,
    commit,
    signal,
    queue: gates.queue,
    runOnce: async (gate, isSetup) =>
      excuse(await gates.run(gate, tree, site, isSetup), journal.state.run?.trial.accepted ?? []),
    onResult: ({ name, passed, seconds, flaky }) =>
      transcript.write({ type: 'gate_result', name, passed, seconds, flaky }),
    say: (text) => transcript.write({ type: 'notice', text }),
  });
}
