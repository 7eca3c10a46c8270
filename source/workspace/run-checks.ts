// The one runner of set-up and the gates. A run, its trial, `undo`, `prove` and `doctor` all judge a commit with it.

import { GateQueue } from '../checks/gate-queue.ts';
import type { Gate, GateResult } from '../model/gates.ts';
import type { Lane } from './workspace.ts';

const SETUP_SECONDS = 1800;
const TAKING_TURNS =
  'Two lanes wanted one port, so gates and proofs now take turns. To run them side by side, have the tests use $HARNESS_PORT.';

export type GateCommand = Omit<Gate, 'when'>;

interface Site {
  /** It must hold the commit. */
  lane: Pick<Lane, 'checkOut' | 'dropEdits' | 'undoExec' | 'needsSetup' | 'markSetUp'>;
  commit: string;
  signal: AbortSignal;
  /** One try. The caller decides where its output goes. */
  runOnce(gate: GateCommand, isSetup: boolean): Promise<GateResult>;
  /** The queue that a run's lanes share. */
  queue?: GateQueue;
  /** Told of each try. */
  onResult?(result: GateResult): void;
  say?(text: string): void;
}

/** Runs one command after another on the same commit. A red one gets a second try, in case it is flaky. */
export function checksRunner(site: Site) {
  const { lane, commit, signal, queue = new GateQueue() } = site;
  let hasRun = false;

  async function tryOnce(gate: GateCommand, isSetup: boolean, isSecond: boolean): Promise<GateResult> {
    const ran = await site.runOnce(gate, isSetup);
    signal.throwIfAborted();
    const result = { ...ran, flaky: isSecond && ran.passed, ...(isSetup && { builtIn: 'setup' as const }) };
    site.onResult?.(result);
    return result;
  }

  async function run(gate: GateCommand, isSetup: boolean, reset: (() => Promise<unknown>) | null): Promise<GateResult> {
    // A command that rewrites files would otherwise have a later one pass on a tree that is not the one to land.
    if (hasRun) await lane.dropEdits(commit);
    hasRun = true;
    const { result: first, hadCompany } = await queue.beside(signal, () => tryOnce(gate, isSetup, false));
    if (first.passed || reset === null) return first;
    if (hadCompany) site.say?.('It ran beside another lane, so it is tried again alone.');
    // The reset is inside the turn, or another lane's proof could start meanwhile.
    return queue.alone(signal, async () => {
      await reset();
      const second = await tryOnce(gate, isSetup, true);
      if (second.passed && hadCompany && queue.noteCollision(first)) site.say?.(TAKING_TURNS);
      return second;
    });
  }

  return {
    gate: (gate: GateCommand) => run(gate, false, () => lane.undoExec(commit)),

    /** A second try starts from nothing, so a lane that holds borrowed dependencies must do without one. */
    async setUp(command: string, { triesAgain = true } = {}): Promise<GateResult> {
      const startAgain = async () => {
        await lane.checkOut(commit);
        await lane.needsSetup(command);
      };
      const setup = { name: 'setup', run: command, timeout_seconds: SETUP_SECONDS };
      const result = await run(setup, true, triesAgain ? startAgain : null);
      if (result.passed) await lane.markSetUp(command);
      return result;
    },
  };
}
