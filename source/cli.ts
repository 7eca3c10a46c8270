#!/usr/bin/env node
import './node-20.ts';
import { runCommand } from './commands/program.ts';
import { hasCode } from './errors.ts';

const words = process.argv.slice(2);
if (words.length === 0 && process.stdin.isTTY && process.stdout.isTTY) words.push('tui');

// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!hasCode(error, 'EPIPE', 'EIO')) throw error;
  });
}

await runCommand(words);
