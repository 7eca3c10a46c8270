import './node-20.ts';
import { runCommand } from './commands/program.ts';
import { hasScreen } from './commands/terminal.ts';
import { hasCode } from './errors.ts';

export async function main(words: string[]): Promise<void> {
  // A reader such as `head` may leave early.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (!hasCode(error, 'EPIPE', 'EIO')) throw error;
    });
  }
  await runCommand(words.length === 0 && hasScreen() ? ['tui'] : words);
}
