// The user's own shell, in a lane.

import type { Launcher } from '../processes/launcher.ts';
import type { About } from '../sandbox/role.ts';
import { oneLine } from '../text/printable.ts';
import type { Lane } from './workspace.ts';

/** Gives this terminal to the user's shell, and resolves when they leave it. It sees the variables that a gate would. */
export async function openShell(lane: Lane, about: About): Promise<void> {
  await lane.exec({ kind: 'shell', about }, (launcher) => onTerminal(launcher, launcher.env.SHELL || '/bin/sh', []));
}

/** Runs set-up on this terminal, confined as in a run. */
export async function setUpOnTerminal(lane: Lane, setup: string, about: About): Promise<void> {
  process.stdout.write(`Setting up, which Ctrl-C skips: ${oneLine(setup)}\n`);
  await lane.exec({ kind: 'setup', about }, (launcher) => onTerminal(launcher, '/bin/sh', ['-c', setup]));
  await lane.markSetUp(setup);
}

function onTerminal({ start, env }: Launcher, program: string, args: string[]) {
  return start(program, args, { env, detached: false, stdio: 'inherit' });
}
