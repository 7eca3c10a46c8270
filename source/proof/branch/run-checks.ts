import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { explainDenial } from '../../checks/obstacles.ts';
import type { GateCommand } from '../../checks/run-gate.ts';
import { runGate } from '../../checks/run-gate.ts';
import { findProgram } from '../../config/find-program.ts';
import { type Gate, type GateResult, gatesInForce, type LeftOutGate, leaveOut } from '../../model/gates.ts';
import { hasSandbox } from '../../sandbox/machine.ts';
import { roleOfGate } from '../../sandbox/role.ts';
import { joinParts } from '../../text/markdown.ts';
import { checksRunner } from '../../workspace/run-checks.ts';
import type { Lane } from '../../workspace/workspace.ts';
import type { TestSite } from '../run-tests.ts';
import { type Installed, lendPython, withoutInstalls } from './setup-steps.ts';

export interface Checker extends TestSite {
  lane: Lane;
  base: string;
  candidate: string;
  /** Makes a filter that takes the secrets out of one gate's output. */
  redact(): { push(text: string): string; flush(): string };
  onProgress(sentence: string): void;
  warn(sentence: string): void;
}

/** Runs what is left of the set-up, then the gates. A failed set-up is the only result. */
export async function runChecks(checker: Checker, setup: string | null, installed: Installed[]) {
  const results: GateResult[] = [];
  const leftOut: LeftOutGate[] = [];
  const { lane, base, candidate } = checker;
  const runner = runnerOn(checker, candidate);
  async function judge(gate: Gate): Promise<void> {
    const result = await runner.gate(gate);
    if (!result.passed && gate.optional && !result.denial) {
      await lane.dropEdits(base);
      const onBase = await runnerOn(checker, base).gate(gate);
      if (!onBase.passed) {
        leftOut.push(leaveOut(gate, onBase));
        for (const fallback of gatesInForce([gate], leftOut)) await judge(fallback);
        return;
      }
    }
    results.push(result);
  }

  const failed = setup !== null && checker.gates.length > 0 && (await setUp(checker, setup, installed));
  await lane.dropEdits(candidate);
  if (failed) results.push(failed);
  else for (const gate of checker.gates) await judge(gate);
  await lane.dropEdits(candidate);
  return { results, leftOut };
}

function runnerOn(checker: Checker, commit: string) {
  const { lane, signal, onProgress } = checker;
  return checksRunner({
    lane,
    commit,
    signal,
    say: onProgress,
    runOnce: (gate, isSetup) => runOnce(checker, gate, isSetup),
  });
}

/** Returns the result if it failed. */
async function setUp(checker: Checker, setup: string, installed: Installed[]): Promise<GateResult | null> {
  const { lane, warn } = checker;
  const { directory } = lane;
  async function runRest(more: Installed[]): Promise<GateResult | null> {
    const rest = withoutInstalls(setup, directory, [...installed, ...more]);
    const result = rest === null ? null : await runnerOn(checker, checker.candidate).setUp(rest, { triesAgain: false });
    return result?.passed === false ? result : null;
  }
  const python = findProgram('python3', process.env);
  const lend = () => (python ? lendPython(python, setup, directory, installed) : []);
  // An install into the user's active environment would leave it pointing at a copy that is about to go.
  if (process.env.VIRTUAL_ENV) return runRest([...lend(), { kind: 'venv', folder: directory }]);

  const failed = await runRest([]);
  const lent = failed && /pip|venv/.test(failed.output) ? lend() : [];
  if (lent.length === 0) return failed;
  warn(`No virtual environment could be set up, so the gates use ${python}`);
  return runRest(lent);
}

async function runOnce(checker: Checker, gate: GateCommand, isSetup: boolean): Promise<GateResult> {
  const { lane, about, signal } = checker;
  checker.onProgress(`Running ${gate.name}: ${gate.run}`);
  // It outlives the copy if the gate is red.
  const log = join(mkdtempSync(join(tmpdir(), 'harness-log-')), 'gate.log');
  const output = checker.redact();
  const onOutput = (text: string) => appendFileSync(log, output.push(text));
  // Where the machine has no sandbox, the gates run as the user would run them, and the proof says what it left out.
  const role = {
    ...roleOfGate(gate, about, isSetup),
    ...(!(await hasSandbox()) && { isExempt: true }),
  };
  const result = await lane.exec(role, (launcher) => runGate(gate, { launcher, signal, log, onOutput }));
  appendFileSync(log, output.flush());
  if (signal.aborted || !result.output.includes(log)) rmSync(dirname(log), { recursive: true });
  const { passed, denial } = result;
  return !passed && denial
    ? { ...result, output: joinParts(result.output, explainDenial(gate.name, denial, !isSetup)) }
    : result;
}
