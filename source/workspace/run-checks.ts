// The one runner of set-up and the gates. A run, its trial, `undo`, `prove`, `doctor` and `change` all use it.

import { GateQueue } from '../checks/gate-queue.ts';
import type { GateCommand } from '../checks/run-gate.ts';
import { allPassed, type GateResult } from '../model/gates.ts';
import type { Lane } from './workspace.ts';

const SETUP_SECONDS = 1800;
const TAKING_TURNS =
  'Two lanes wanted one port, so gates and proofs now take turns. To run them side by side, have the tests use $HARNESS_PORT.';

interface Tries {
  signal: AbortSignal;
  /** One try. The caller decides where its output goes. */
  runOnce(gate: GateCommand, isSetup: boolean): Promise<GateResult>;
  /** The queue that a run's lanes share. */
  queue?: GateQueue;
  /** Told of each try. */
  onResult?(result: GateResult): void;
  say?(text: string): void;
}

interface ChecksSite extends Tries {
  /** It must hold the commit. */
  lane: Pick<Lane, 'checkOut' | 'dropEdits' | 'undoExec' | 'needsSetup' | 'runSetup' | 'markSetUp'>;
  commit: string;
}

/** Gives a function that makes the tries of one command. `dropEdits` is called between one command and the next. */
function triesInQueue(site: Tries, dropEdits: () => Promise<unknown>) {
  const { signal, queue = new GateQueue(), say = () => {} } = site;
  let hasRun = false;

  function report(ran: GateResult, isFlaky: boolean): GateResult {
    signal.throwIfAborted();
    const result = { ...ran, flaky: isFlaky };
    site.onResult?.(result);
    return result;
  }

  /** `again` readies the lane and makes the second try, or resolves with null if there is to be none. */
  return async function run(
    once: () => Promise<GateResult>,
    again: () => Promise<GateResult | null>,
  ): Promise<GateResult> {
    // A command that rewrites files would otherwise have a later one pass on a tree that is not the one to land.
    if (hasRun) await dropEdits();
    hasRun = true;
    const { result: first, hadCompany } = await queue.beside(signal, async () => report(await once(), false));
    if (first.passed) return first;
    if (hadCompany) say('It ran beside another lane, so it is tried again alone.');
    // The reset is inside the turn, or another lane's proof could start meanwhile.
    return queue.alone(signal, async () => {
      const ran = await again();
      if (ran === null) return first;
      const second = report(ran, ran.passed && ran.run === first.run);
      if (second.passed && hadCompany && queue.noteCollision(first)) say(TAKING_TURNS);
      return second;
    });
  };
}

/** For the user's own folder. Nothing there may be put back, so no second try could start clean, and a gate gets one. */
export function checksInPlace(site: Tries) {
  const nothing = async () => null;
  const run = triesInQueue(site, nothing);
  return { gate: (gate: GateCommand) => run(() => site.runOnce(gate, false), nothing) };
}

/** Runs one command after another on the same commit. A red one gets a second try, in case it is flaky. */
export function checksRunner(site: ChecksSite) {
  const { lane, commit, signal, say = () => {} } = site;
  const run = triesInQueue(site, () => lane.dropEdits(commit));

  /** A failure names the part that failed, and a pass the whole command. */
  async function setUpInParts(setup: GateCommand): Promise<GateResult> {
    const started = performance.now();
    const results: GateResult[] = [];
    const runPart = async (part: string) => {
      results.push(await site.runOnce({ ...setup, run: part }, true));
      signal.throwIfAborted();
      return allPassed(results);
    };
    await lane.runSetup(setup.run, { run: runPart, say, signal });
    const seconds = Math.round(performance.now() - started) / 1000;
    const green = { name: setup.name, run: setup.run, passed: true, exitCode: 0, flaky: false, tree: '', output: '' };
    return results.find(({ passed }) => !passed) ?? { ...green, seconds };
  }

  return {
    gate(gate: GateCommand): Promise<GateResult> {
      const once = () => site.runOnce(gate, false);
      return run(once, () => lane.undoExec(commit).then(once));
    },

    /**
     * The second try runs the command as it is written, so a failure is never the doing of the store. It starts from
     * nothing, unless the lane holds borrowed dependencies: the same command then gets no second try.
     */
    async setUp(command: string, { triesAgain = true } = {}): Promise<GateResult> {
      const setup = { name: 'setup', run: command, timeout_seconds: SETUP_SECONDS };
      let wasWhole = true;
      const once = async () => {
        const result = await setUpInParts(setup);
        wasWhole = result.run === command;
        return result;
      };
      const result = await run(once, async () => {
        if (!wasWhole) say('Set-up failed when it was run in parts, so it is tried again as it is written.');
        if (triesAgain) await lane.checkOut(commit).then(() => lane.needsSetup(command));
        return triesAgain || !wasWhole ? site.runOnce(setup, true) : null;
      });
      if (result.passed) await lane.markSetUp(command);
      return { ...result, builtIn: 'setup' };
    },
  };
}
