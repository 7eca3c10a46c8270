#!/usr/bin/env node
import './node-20.ts';
import { Command, CommanderError, Option } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { CATALOGUE } from './commands/catalogue.ts';
import { EXIT, HarnessError, hasCode, messageOf } from './errors.ts';
import { printable } from './text/printable.ts';

const program = new Command('harness')
  .description(manifest.description)
  .version(manifest.version)
  .option('--project <dir>', 'the project (default: looks upward from the current folder)')
  .addOption(new Option('--workspace <dir>').hideHelp())
  .configureHelp({ showGlobalOptions: true })
  .addHelpText('after', '\nExample:\n  $ harness demo\n  $ harness tui')
  .exitOverride();

const words = process.argv.slice(2);
if (words.length === 0 && process.stdin.isTTY && process.stdout.isTTY) words.push('tui');

// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!hasCode(error, 'EPIPE', 'EIO')) throw error;
  });
}

try {
  for (const [heading, entries] of Object.entries(CATALOGUE)) {
    for (const { name, summary, load } of entries) {
      const command = program.command(name).description(summary).helpGroup(heading);
      if (words.includes(name)) (await load())(command);
    }
  }
  if (words[0] === 'runner')
    (await import('./commands/background.ts')).defineRunner(program.command('runner', { hidden: true }));
  await program.parseAsync(words, { from: 'user' });
} catch (error) {
  process.exitCode = report(error);
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.finished : EXIT.usage;
  if (hasCode(error, 'ABORT_ERR')) return EXIT.interrupted;
  const trace = process.env.HARNESS_DEBUG && error instanceof Error ? error.stack : undefined;
  process.stderr.write(`harness: ${printable(trace ?? messageOf(error))}\n`);
  return error instanceof HarnessError ? error.exitCode : EXIT.failed;
}
