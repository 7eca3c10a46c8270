import { relative } from 'node:path';
import type { Command } from 'commander';
import { boardProblems, findBoard, readBoard } from '../board/read-board.ts';
import { loadConfig } from '../config/load-config.ts';
import { FileError, type Problem } from '../errors.ts';
import { plural } from '../text/quantities.ts';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { print } from './terminal.ts';

export function define(command: Command): void {
  command
    .option('--board <file>', 'the board to check')
    .option('--config <file>', 'check this file in place of harness.yaml')
    .addHelpText('after', example('harness validate', 'harness validate --board docs/tasks.md'))
    .action((flags: { board?: string; config?: string }) => {
      const project = projectOf(command);
      const { root } = project;
      const board = findBoard(root, flags.board);
      const problems = [
        ...problemsFrom(() => loadConfig(project, { file: flags.config })),
        ...(board ? boardProblems(board, root) : []),
      ];
      if (problems.length > 0) throw new FileError(problems);
      print('The config is valid.');
      if (board)
        print(`${relative(root, board)} is valid: ${plural(readBoard(board, root).features.length, 'feature')}.`);
      else print('There is no board. `harness init` creates one.');
    });
}

function problemsFrom(read: () => unknown): Problem[] {
  try {
    read();
    return [];
  } catch (error) {
    if (error instanceof FileError) return error.problems;
    throw error;
  }
}
