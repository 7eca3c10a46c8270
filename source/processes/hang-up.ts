import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { hasCode } from '../errors.ts';

/** From now on this process goes on when its terminal is lost. `nohup` cannot do that: Node resets ignored signals. */
export function surviveHangUp(): void {
  process.on('SIGHUP', () => {});
  const terminals = [0, 1, 2].filter(isatty);
  if (terminals.includes(0)) {
    process.stdin.on('error', (error) => {
      if (!hasCode(error, 'EIO')) throw error;
    });
  }
  // As it exits, Node restores each terminal that is still open, and aborts if one is dead.
  process.on('exit', () => {
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  });
}
