import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { valueAt } from '../config/key-paths.ts';
import { readLayers } from '../config/layers.ts';
import { layerOf, loadConfig } from '../config/load-config.ts';
import { locate } from '../config/shape-problems.ts';
import { FileError, type Problem, problemsFound, UsageError } from '../errors.ts';
import { PERSONAS } from '../model/replies.ts';
import { describeLeftOutTasks } from '../reports/left-out.ts';
import type { Project } from '../storage/project.ts';
import { findBoard, findSprint, whyNoBoard } from '../tasks/find-board.ts';
import { describeOtherLists } from '../tasks/other-lists.ts';
import { progressProblems } from '../tasks/progress.ts';
import { boardProblems, type ParsedBoard, parseBoard } from '../tasks/read-board.ts';
import { oneLine } from '../text/printable.ts';
import { plural } from '../text/quantities.ts';
import { example, projectOf } from './command-line.ts';
import { print } from './terminal.ts';

export const commands = { validate: defineValidate };

function defineValidate(command: Command): void {
  command
    .option('--board <file>', 'the board to check')
    .option('--sprint <id>', 'the sprint, tag or spec to check')
    .option('--list', 'show each feature as it was read')
    .option('--config <file>', 'check this file in place of harness.yaml')
    .addHelpText('after', example('harness validate', 'harness validate --board docs/tasks.md'))
    .action((flags: { board?: string; sprint?: string; list?: boolean; config?: string }) => {
      const project = projectOf(command);
      const { root } = project;
      const { board, sprint } = flags.sprint
        ? findSprint(root, flags.sprint, flags.board)
        : { board: findBoard(root, flags.board), sprint: null };
      const problems = [
        ...configProblems(project, flags.config),
        ...(board ? boardProblems(board, root) : []),
        ...progressProblems(root),
      ];
      if (problems.length > 0) {
        // A fault stops only the features concerned, so the others are still worth seeing.
        if (board && flags.list) listIfReadable(board, root, sprint);
        throw new FileError(problems);
      }
      print('The config is valid.');
      if (board) return printBoard(board, root, sprint, Boolean(flags.list));
      const reason = whyNoBoard(root);
      if (reason) throw new UsageError(reason);
      print(describeOtherLists(root) ?? 'There is no board. `harness init` creates one.');
    });
}

function printBoard(file: string, root: string, sprint: string | null, isListed: boolean): void {
  const board = parseBoard(file, root);
  print(`${relative(root, file)} is valid: ${plural(board.entries.length, 'feature')}.`);
  for (const line of describeLeftOutTasks(board, { sprint, tag: board.taskFile.currentSprint ?? null }, Infinity))
    print(line);
  if (isListed) listFeatures(board, sprint);
}

function listIfReadable(file: string, root: string, sprint: string | null): void {
  try {
    listFeatures(parseBoard(file, root), sprint);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
  }
}

function listFeatures({ entries }: ParsedBoard, sprint: string | null): void {
  for (const { feature, item } of entries) {
    if (feature.sprint !== (sprint ?? feature.sprint)) continue;
    print(oneLine(`${feature.id} (${item.state.held ?? feature.status.replace('_', ' ')}) ${feature.title}`));
    for (const criterion of item.criteria) print(`  - ${oneLine(criterion)}`);
  }
}

function configProblems(project: Project, file: string | undefined): Problem[] {
  return problemsFound(() => {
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
  });
}
