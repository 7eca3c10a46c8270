import { runGate } from '../../checks/run-gate.ts';
import type { Gate } from '../../model/gates.ts';
import { allPassed, type GateResult } from '../../model/gates.ts';
import type { Runner } from '../runner.ts';
import { environmentOf } from './lookups.ts';
import { inStep } from './step.ts';

const SETUP_SECONDS = 1800;

export interface Trial {
  feature: string | null;
  round: number;
  lane: number;
  base: string;
  /** The lane must already hold it. */
  commit: string;
  gates: Gate[];
  signal: AbortSignal;
}

/** Runs `setup` if the lane needs it, then the gates. A failed setup is the only result. */
export async function runGates(runner: Runner, trial: Trial): Promise<GateResult[]> {
  const { feature, round, base, commit, gates, signal } = trial;
  const { workspace, supervisor } = await runner.tools();
  const lane = workspace.lane(trial.lane);
  const tree = await workspace.treeOf(commit);
  const passKey = ({ name, run }: Gate) => JSON.stringify([name, run, tree, base]);
  const remembered = gates.flatMap((gate) => runner.passes.get(passKey(gate)) ?? []);
  if (gates.length > 0 && remembered.length === gates.length) return remembered;

  const { setup } = runner.checks;
  const needsSetup = setup !== null && (await lane.needsSetup(setup));
  if (!needsSetup && gates.length === 0) return [];

  const start = { actor: 'gates' as const, feature, round, lane: trial.lane, provider: null, model: null };
  return inStep(runner, start, async ({ step, transcript, conclude }) => {
    const env = environmentOf(runner, lane, step, base, null);

    const runOnce = async (gate: Omit<Gate, 'when'>, isRerun: boolean) => {
      const output = runner.redactor.stream();
      const onOutput = (text: string) => transcript.write({ type: 'output', text: output.push(text) });
      transcript.write(runner.redactor.value({ type: 'gate', name: gate.name, run: gate.run }));
      const result = await runGate(gate, { cwd: lane.directory, env, tree, signal, onOutput, supervisor });
      signal.throwIfAborted();
      const { name, passed, seconds } = result;
      transcript.write({ type: 'output', text: output.flush() });
      transcript.write({ type: 'gate_result', name, passed, seconds, flaky: isRerun && passed });
      return { ...result, flaky: isRerun && passed };
    };

    // A command that rewrites files would otherwise have a later one pass on a tree that is not the one to land.
    let hasRun = false;
    const run = async (gate: Omit<Gate, 'when'>) => {
      if (hasRun) await lane.dropEdits(commit);
      hasRun = true;
      const first = await runOnce(gate, false);
      if (first.passed) return first;
      await lane.checkOut(commit);
      return runOnce(gate, true);
    };

    const results: GateResult[] = [];
    if (needsSetup) {
      const result = await run({ name: 'setup', run: setup, timeout_seconds: SETUP_SECONDS });
      if (result.passed) await lane.markSetUp(setup);
      else results.push(result);
    }
    for (const gate of results.length === 0 ? gates : []) {
      const result = runner.passes.get(passKey(gate)) ?? (await run(gate));
      if (result.passed) runner.passes.set(passKey(gate), result);
      results.push(result);
    }
    conclude(allPassed(results), '');
    return results;
  });
}

export function gatesDue(runner: Runner, ...times: Gate['when'][]): Gate[] {
  return runner.checks.gates.filter(({ when }) => times.includes(when));
}
