import { oneLine } from '../text/printable.ts';
import { runBlocking } from './start.ts';

/** Gives this terminal to the user's shell in the folder, after `setup`, and returns when they leave it. */
export function openShell(folder: string, greeting: string, setup: string | null): void {
  const options = { cwd: folder, stdio: 'inherit' } as const;
  if (setup !== null) {
    process.stdout.write(`Setting up, which Ctrl-C skips: ${oneLine(setup)}\n`);
    runBlocking('/bin/sh', ['-c', setup], options);
  }
  process.stdout.write(`${oneLine(greeting)}\n`);
  runBlocking(process.env.SHELL || '/bin/sh', [], options);
}
