// Starts the app for the user to look at, in a scratch lane, on this terminal.

import { runShell } from '../checks/run-gate.ts';
import { HarnessError } from '../errors.ts';
import { describeStartFailure } from '../model/kept-checks.ts';
import { oneLine, printable } from '../text/printable.ts';
import type { Lane } from '../workspace/workspace.ts';
import { freePort, isRunning, withApp } from './app.ts';

export interface AppToTry {
  /** It must hold the code. */
  lane: Lane;
  /** The feature's id, or null for the target. */
  feature: string | null;
  setup: string | undefined;
  start: string;
  signal: AbortSignal;
}

/** Resolves when the signal is aborted, and rejects if the app ends before that. */
export async function tryApp({ lane, feature, setup, start, signal }: AppToTry): Promise<void> {
  const about = { feature: feature ?? '', lane: 0 };
  const onOutput = (text: string) => void (signal.aborted || process.stderr.write(printable(text)));
  try {
    if (setup && (await lane.needsSetup(setup))) {
      onOutput(`Setting up: ${oneLine(setup)}\n`);
      const exitCode = await lane.exec({ kind: 'setup', about }, (launcher) =>
        runShell({ run: setup, timeout_seconds: Infinity }, { launcher, signal }, onOutput),
      );
      if (exitCode !== 0) throw new HarnessError(`Set-up failed, so the app was not started: ${oneLine(setup)}`);
      await lane.markSetUp(setup);
    }
    onOutput(`Starting: ${oneLine(start)}\n`);
    await withApp({ lane, about, signal, onOutput }, { start, port: await freePort() }, async (app) => {
      // The user has just seen its output.
      if (!isRunning(app)) throw new HarnessError(describeStartFailure({ ...app, output: '' }));
      const code = feature === null ? 'the code that has landed' : `the code of ${oneLine(feature)}`;
      onOutput(`The app is running on ${code}. Ctrl-C ends it.\n`);
      process.stdout.write(`${app.origin}\n`);
      await app.ended;
      throw new HarnessError('The app ended by itself.');
    });
  } catch (error) {
    if (!signal.aborted) throw error;
    // The terminal has echoed ^C, and whatever is drawn next must start at the edge.
    process.stderr.write('\n');
  }
}
