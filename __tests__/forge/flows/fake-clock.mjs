// Loaded before the CLI, this skips each sleep between passes and moves the clock on instead.
// After MINUTES it interrupts the CLI.
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';

/** A shorter wait is a retry, and a longer one is the time limit of a git command. */
const [SHORTEST, LONGEST] = [10_000, 600_000];
const [{ now }, { setTimeout }] = [Date, timers];
let skipped = 0;

Date.now = () => now() + skipped;
timers.setTimeout = (delay, ...rest) => {
  if (delay < SHORTEST || delay > LONGEST) return setTimeout(delay, ...rest);
  skipped += delay;
  process.stdout.write(`${delay / 1000}\n`);
  if (skipped < Number(process.env.MINUTES) * 60_000) return setTimeout(Number(process.env.PAUSE ?? 0), ...rest);
  process.kill(process.pid, 'SIGINT');
  return setTimeout(delay, ...rest);
};
syncBuiltinESMExports();
