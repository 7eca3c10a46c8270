import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { valueAt } from '../config/key-paths.ts';
import { readLayers } from '../config/layers.ts';
import { layerOf, loadConfig } from '../config/load-config.ts';
import { locate } from '../config/shape-problems.ts';
import { FileError, type Problem } from '../errors.ts';
import { PERSONAS } from '../model/replies.ts';
import type { Project } from '../storage/project.ts';
import { progressProblems } from '../tasks/progress.ts';
import { boardProblems, findBoard, readBoard } from '../tasks/read-board.ts';
import { plural } from '../text/quantities.ts';
import { example, projectOf } from './command-line.ts';
import { print } from './terminal.ts';

export const commands = { validate: defineValidate };

function defineValidate(command: Command): void {
  command
    .option('--board <file>', 'the board to check')
    .option('--config <file>', 'check this file in place of harness.yaml')
    .addHelpText('after', example('harness validate', 'harness validate --board docs/tasks.md'))
    .action((flags: { board?: string; config?: string }) => {
      const project = projectOf(command);
      const { root } = project;
      const board = findBoard(root, flags.board);
      const problems = [
        ...configProblems(project, flags.config),
        ...(board ? boardProblems(board, root) : []),
        ...progressProblems(root),
      ];
      if (problems.length > 0) throw new FileError(problems);
      print('The config is valid.');
      if (board)
        print(`${relative(root, board)} is valid: ${plural(readBoard(board, root).features.length, 'feature')}.`);
      else print('There is no board. `harness init` creates one.');
    });
}

function configProblems(project: Project, file: string | undefined): Problem[] {
  try {
    const config = loadConfig(project, { file });
    const layers = readLayers(project, { file });
    const paths = [['default', 'prompt'], ...PERSONAS.map((persona) => ['personas', persona, 'prompt'])];
    return paths.flatMap((path) => {
      const [layer, prompt] = [layerOf(layers, path), String(valueAt(config, path))];
      if (!layer || existsSync(resolve(project.root, prompt))) return [];
      return locate(layer, {
        path,
        message: `the prompt file ${prompt} does not exist`,
        fix: 'Create it, or remove the key',
      });
    });
  } catch (error) {
    if (error instanceof FileError) return error.problems;
    throw error;
  }
}
