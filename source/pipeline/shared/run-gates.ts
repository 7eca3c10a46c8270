import type { Gate, GateResult } from '../../model/gates.ts';
import { allPassed } from '../../model/gates.ts';
import type { GateRunner, Needs, RunSettings, StepSite } from './job-context.ts';
import { inStep } from './step.ts';

const SETUP_SECONDS = 1800;

export type GateNeeds = Needs<'journal' | 'settings' | 'gates' | 'openWorkspace' | 'openTranscript' | 'signal'>;

/** A commit to be judged. The lane must already hold it. */
export interface Candidate {
  feature: string | null;
  round: number;
  lane: number;
  base: string;
  commit: string;
}

export function gatesDue({ checks }: RunSettings, ...times: Gate['when'][]): Gate[] {
  return checks.gates.filter(({ when }) => times.includes(when));
}

/** Runs `setup` if the lane needs it, then the gates. A failed setup is the only result. */
export async function runGates(context: GateNeeds, candidate: Candidate, gates: Gate[]): Promise<GateResult[]> {
  const { feature, round, base, commit } = candidate;
  const { passes } = context.gates;
  const workspace = await context.openWorkspace();
  const lane = workspace.lane(candidate.lane);
  const tree = await workspace.treeOf(commit);
  const passKey = ({ name, run }: Gate) => JSON.stringify([name, run, tree, base]);
  const remembered = gates.flatMap((gate) => passes.get(passKey(gate)) ?? []);
  if (gates.length > 0 && remembered.length === gates.length) return remembered;

  const { setup } = context.settings.checks;
  const needsSetup = setup !== null && (await lane.needsSetup(setup));
  if (!needsSetup && gates.length === 0) return [];

  context.signal.throwIfAborted();
  const start = { actor: 'gates' as const, feature, round, lane: candidate.lane, provider: null, model: null };
  return inStep(context, start, async (step, transcript) => {
    const run = commandRunner(context.gates, { step, lane, base, transcript, signal: context.signal }, commit, tree);
    const results: GateResult[] = [];
    if (needsSetup) {
      const result = await run({ name: 'setup', run: setup, timeout_seconds: SETUP_SECONDS });
      if (result.passed) await lane.markSetUp(setup);
      else results.push(result);
    }
    for (const gate of results.length === 0 ? gates : []) {
      const result = passes.get(passKey(gate)) ?? (await run(gate));
      if (result.passed) passes.set(passKey(gate), result);
      results.push(result);
    }
    transcript.end({ ok: allPassed(results), summary: '', tokens: 0 });
    return results;
  });
}

/** Runs one command after another on the same tree. A red one gets a second try, in case it is flaky. */
function commandRunner(gates: GateRunner, site: StepSite, commit: string, tree: string) {
  const { lane, transcript, signal } = site;
  let hasRun = false;

  async function runOnce(gate: Omit<Gate, 'when'>, isRerun: boolean): Promise<GateResult> {
    const result = await gates.run(gate, tree, site);
    signal.throwIfAborted();
    const { name, passed, seconds } = result;
    const flaky = isRerun && passed;
    transcript.write({ type: 'gate_result', name, passed, seconds, flaky });
    return { ...result, flaky };
  }

  return async (gate: Omit<Gate, 'when'>): Promise<GateResult> => {
    // A command that rewrites files would otherwise have a later one pass on a tree that is not the one to land.
    if (hasRun) await lane.dropEdits(commit);
    hasRun = true;
    const first = await runOnce(gate, false);
    if (first.passed) return first;
    await lane.checkOut(commit);
    return runOnce(gate, true);
  };
}
