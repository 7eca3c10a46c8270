import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { Argument, type Command, Option } from 'commander';
import { readStanding } from '../client/snapshot.ts';
import { loadHistory } from '../engine/load-history.ts';
import { UsageError } from '../errors.ts';
import { openCheckpoints } from '../model/checkpoints.ts';
import { landedWithDependents } from '../model/features.ts';
import type { CodeLine } from '../model/steering.ts';
import { oneFeature } from '../pipeline/requests.ts';
import { meaningOf } from '../reports/checkpoint-prompt.ts';
import { oneLine } from '../text/printable.ts';
import { example, expecting, projectOf } from './command-line.ts';
import { steer } from './send.ts';
import { confirm, tell } from './terminal.ts';

export const commands = {
  approve: defineApprove,
  skip: defineSkip,
  revise: defineRevise,
  meant: defineMeant,
  say: defineSay,
  pause: definePause,
  stop: defineStop,
  drop: defineDrop,
  retry: defineRetry,
  undo: defineUndo,
};

function defineApprove(command: Command): void {
  command
    .option('--answer <text>', "an answer, an option's number, or the amount to raise a cap by")
    .option('--id <id>', 'which checkpoint (default: the oldest)')
    .option('--all', 'and do not ask again: the rest of the run is unattended')
    .addHelpText('after', example('harness approve', 'harness approve --answer 500k'))
    .action(async ({ id, answer = '', all }: { id?: string; answer?: string; all?: boolean }) => {
      const project = projectOf(command);
      const open = answer ? openCheckpoints((await loadHistory(project)).state) : [];
      const checkpoint = open.find((one) => one.id === (id ?? one.id));
      const text = meaningOf(answer, checkpoint?.options ?? []);
      return steer(project, {
        type: 'answer',
        id: checkpoint?.id ?? id ?? null,
        choice: 'approve',
        text,
        unattended: Boolean(all),
      });
    });
}

function defineSkip(command: Command): void {
  command
    .option('--id <id>', 'which checkpoint (default: the oldest)')
    .addHelpText('after', example('harness skip --id c42'))
    .action(({ id }: { id?: string }) =>
      steer(projectOf(command), { type: 'answer', id: id ?? null, choice: 'skip', text: '', unattended: false }),
    );
}

function defineRevise(command: Command): void {
  command
    .argument('<text>', 'what to change')
    .option('--id <id>', 'which checkpoint (default: the oldest)')
    .addOption(new Option('--feature <id>', 'comment on this feature, at any stage').conflicts('id'))
    .option('--at <path:line>', 'the line that the comment is about', codeLine)
    .addHelpText(
      'after',
      example(
        'harness revise "Keep the old flag as an alias"',
        'harness revise --feature s1-feat-004 --at src/report.js:41 "Count the last day too"',
      ),
    )
    .action((text: string, { id, feature, at }: { id?: string; feature?: string; at?: CodeLine }) => {
      const project = projectOf(command);
      if (feature === undefined) {
        if (at) throw new UsageError('--at needs --feature, which names the feature that the line belongs to.');
        return steer(project, { type: 'answer', id: id ?? null, choice: 'revise', text, unattended: false });
      }
      return steer(project, { type: 'comment', feature, text, at: at ? inProject(project.root, at) : null });
    });
}

const codeLine = expecting('a file and a line, such as src/report.js:41', (text): CodeLine | null => {
  const [, path, line] = /^(\S.*):([1-9]\d{0,8})$/.exec(text) ?? [];
  return path ? { path, line: Number(line) } : null;
});

/** Lucy works in a lane, where only a path from the project's folder means anything. */
function inProject(root: string, { path, line }: CodeLine): CodeLine {
  const fromRoot = relative(root, resolve(existsSync(path) ? '.' : root, path));
  if (fromRoot === '' || fromRoot.split('/')[0] === '..')
    throw new UsageError(`${path} is not a file in the project. Give --at a path such as src/report.js:41.`);
  // Only a warning, since the file may be one that the feature adds.
  if (!existsSync(resolve(root, fromRoot)))
    tell(`Your checkout has no ${fromRoot}, so Lucy will look for it in the feature's work.`);
  return { path: fromRoot, line };
}

function defineMeant(command: Command): void {
  const number = expecting('1 or 2', (text) => (/^[12]$/.test(text) ? Number(text) : null));
  command
    .argument('<id>', 'the landed feature')
    .addArgument(new Argument('<answer>', 'yes keeps it, and no has the other reading built').choices(['yes', 'no']))
    .option('--reading <number>', 'which question, if the feature has two', number)
    .addHelpText('after', example('harness meant s1-feat-004 no'))
    .action((feature: string, answer: string, { reading }: { reading?: number }) =>
      steer(projectOf(command), { type: 'meant', feature, number: reading ?? null, isMeant: answer === 'yes' }),
    );
}

function defineSay(command: Command): void {
  type Flags = { feature?: string; now?: boolean; once?: boolean; clear?: boolean };
  command
    .argument('[text]', 'a message for the coming turns of this run')
    .option('--feature <id>', 'only for turns on this feature')
    .option('--now', 'interrupt the turn under way')
    .option('--once', 'for the next turn only')
    .option('--clear', 'withdraw your messages')
    .addHelpText(
      'after',
      example('harness say "Use the logger in src/log.js"', 'harness say --now --once "Do not touch the schema"'),
    )
    .action((text: string | undefined, { feature: id, now = false, once = false, clear }: Flags) => {
      const feature = id ?? null;
      if (clear && (text !== undefined || now || once))
        throw new UsageError('--clear withdraws messages, so it takes no text, --now or --once.');
      if (clear) return steer(projectOf(command), { type: 'withdraw', feature });
      if (text === undefined) throw new UsageError('Give a message, or --clear to withdraw the earlier ones.');
      return steer(projectOf(command), { type: 'say', text, feature, interrupt: now, once });
    });
}

function definePause(command: Command): void {
  command
    .addHelpText('after', example('harness pause', 'harness resume'))
    .action(() => steer(projectOf(command), { type: 'pause', paused: true }));
}

function defineStop(command: Command): void {
  command.addHelpText('after', example('harness stop')).action(() => steer(projectOf(command), { type: 'stop' }));
}

function defineDrop(command: Command): void {
  command
    .argument('<id>', 'a feature that has not landed')
    .addHelpText('after', example('harness drop s1-feat-004', 'harness retry s1-feat-004'))
    .action((feature: string) => steer(projectOf(command), { type: 'drop', feature }));
}

function defineRetry(command: Command): void {
  command
    .argument('<id>', 'the feature')
    .addHelpText('after', example('harness retry s1-feat-004'))
    .action((feature: string) => steer(projectOf(command), { type: 'retry', feature }));
}

function defineUndo(command: Command): void {
  command
    .argument('<id>', 'the landed feature')
    .option('-y, --yes', 'do not ask')
    .addHelpText('after', example('harness undo s1-feat-003'))
    .action(async (id: string, { yes }: { yes?: boolean }) => {
      const project = projectOf(command);
      const { receipts, board } = await readStanding(project);
      if (!board) throw new UsageError('There is no board here, so there is nothing to undo.');
      const { key } = oneFeature(board, id);
      const landed = landedWithDependents(board, receipts, key);
      if (receipts.get(key)) {
        tell(
          `This reverts and reopens:\n${landed.map((receipt) => `  ${oneLine(`${receipt.id} ${receipt.title}`)}`).join('\n')}`,
        );
        if (!(await confirm('Undo them?', yes))) return tell('Nothing was changed.');
      }
      return steer(project, { type: 'undo', feature: key });
    });
}
