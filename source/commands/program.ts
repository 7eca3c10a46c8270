import { Command, CommanderError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { EXIT, HarnessError, hasCode, messageOf } from '../errors.ts';
import { printable } from '../text/printable.ts';
import { CATALOGUE } from './catalogue.ts';

/** Runs the command that these words name. The outcome is left in `process.exitCode`. */
export async function runCommand(words: string[]): Promise<void> {
  const program = new Command('harness')
    .description(manifest.description)
    .version(manifest.version)
    .option('--project <dir>', 'the project (default: looks upward from the current folder)')
    .addOption(new Option('--workspace <dir>').hideHelp())
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', '\nExample:\n  $ harness demo\n  $ harness tui')
    .exitOverride();
  try {
    for (const [heading, entries] of Object.entries(CATALOGUE)) {
      for (const { name, summary, load } of entries) {
        const command = program.command(name).description(summary).helpGroup(heading);
        if (words.includes(name)) (await load())(command);
      }
    }
    if (words[0] === 'runner')
      (await import('./background.ts')).defineRunner(program.command('runner', { hidden: true }));
    await program.parseAsync(words, { from: 'user' });
  } catch (error) {
    process.exitCode = report(error);
  }
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.finished : EXIT.usage;
  if (hasCode(error, 'ABORT_ERR')) return EXIT.interrupted;
  const trace = process.env.HARNESS_DEBUG && error instanceof Error ? error.stack : undefined;
  process.stderr.write(`harness: ${printable(trace ?? messageOf(error))}\n`);
  return error instanceof HarnessError ? error.exitCode : EXIT.failed;
}
