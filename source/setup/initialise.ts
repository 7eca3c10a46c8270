import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { parseEnv } from 'node:util';
import { detectChecks } from '../checks/detect-gates.ts';
import { serviceNamedIn } from '../checks/services.ts';
import { setConfigValues } from '../config/edit-config.ts';
import { CONFIG_FILE, readLayers } from '../config/layers.ts';
import { layerOf } from '../config/load-config.ts';
import { ensureDataFolder } from '../storage/data-folder.ts';
import { DATA_FOLDER, type Project } from '../storage/project.ts';
import { createBoard } from '../tasks/edit-board.ts';
import { findBoard, findBoardForPlan } from '../tasks/find-board.ts';
import { describeOtherLists } from '../tasks/other-lists.ts';
import { createProgress } from '../tasks/progress.ts';
import { oneLine } from '../text/printable.ts';

import { createText } from '../text/write-text.ts';
import { createRepository, excludePrivately, gitState, ignoredLocalFiles } from '../workspace/repository.ts';
import { describeOtherSteps, describeWithOrigins } from './describe-gates.ts';
import { placeSchema } from './editor-schema.ts';
import type { SetupAnswers, SetupNeeds } from './questions.ts';
import { starterConfig } from './starter-config.ts';

const BOARD_FILE = 'features.json';
const PROGRESS_FILE = 'progress.md';
const OUR_FILES = [BOARD_FILE, PROGRESS_FILE, CONFIG_FILE];
const OTHER_STEPS = `  CI has other steps, which do not run unless you make them gates. ${CONFIG_FILE} lists them.`;
const NOT_CONTENT = new Set([...OUR_FILES, DATA_FOLDER, '.git', '.gitignore', '.DS_Store']);

export interface InitOptions extends SetupAnswers {
  name?: string;
  description?: string;
  private: boolean;
  gitignore: boolean;
  /** A plan is about to be made, which some lists cannot take. */
  isForPlan?: boolean;
}

export async function setupNeeds(project: Project): Promise<SetupNeeds> {
  const { root } = project;
  const state = await gitState(root);
  const empty = isEmpty(root);
  const isCopyDecided = layerOf(readLayers(project), ['copy']) !== undefined;
  const localFiles = isCopyDecided ? [] : await ignoredLocalFiles(root);
  return {
    git: state === 'unborn' || (state === 'none' && empty),
    isSnapshot: state === 'none',
    localFiles,
    service: firstService(root, localFiles),
    empty,
  };
}

function firstService(root: string, files: string[]): SetupNeeds['service'] {
  for (const file of files) {
    // A password manager may serve the file through a pipe, on which a read would wait.
    if (!statSync(join(root, file), { throwIfNoEntry: false })?.isFile()) continue;
    const variable = serviceNamedIn({ ...parseEnv(readFileSync(join(root, file), 'utf8')) });
    if (variable !== null) return { file, variable };
  }
  return null;
}

/** Creates whatever is missing, and says what it did, a line each. */
export async function initialise(project: Project, options: InitOptions): Promise<string[]> {
  const { root } = project;
  const lines = [addBoard(root, options), addProgress(root), ...addConfig(project, options.copy)];
  ensureDataFolder(project, { gitignore: options.gitignore });
  placeSchema(project);
  const ours = OUR_FILES.filter((file) => existsSync(join(root, file)));
  if (options.createGit) {
    await createRepository(root, options.private ? [] : ours);
    lines.push(
      `Made the first git commit.${isEmpty(root) ? '' : ' Commit your own files too: lanes hold only what is committed.'}`,
    );
  }
  if (options.private) lines.push(...(await keepPrivate(root, [...ours, DATA_FOLDER])));
  return lines;
}

export async function keepPrivate(root: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0 || (await gitState(root)) === 'none') return [];
  await excludePrivately(root, paths);
  return [`Listed ${paths.join(', ')} in .git/info/exclude.`];
}

function isEmpty(root: string): boolean {
  return readdirSync(root).every((name) => NOT_CONTENT.has(name));
}

function addBoard(root: string, { name, description, isForPlan }: InitOptions): string {
  const board = findBoard(root);
  const kept = isForPlan ? findBoardForPlan(root) : board;
  if (kept) return `Kept ${relative(root, kept)}.`;
  createBoard(join(root, BOARD_FILE), { name: name || basename(root), description: description ?? '' });
  if (!board) return `Created ${BOARD_FILE}. ${describeOtherLists(root) ?? ''}`.trim();
  return `Created ${BOARD_FILE} for the plan, since ${oneLine(relative(root, board))} holds other work. From now on, name that with --board to run it or add to it.`;
}

function addProgress(root: string): string {
  if (existsSync(join(root, PROGRESS_FILE))) return `Kept ${PROGRESS_FILE}.`;
  createProgress(root);
  return `Created ${PROGRESS_FILE}.`;
}

function addConfig(project: Project, copy: string[] | null): string[] {
  const file = join(project.root, CONFIG_FILE);
  const checks = detectChecks(project.root);
  const others = describeOtherSteps(project.root, checks.gates);
  const lines = createText(file, starterConfig(project.root, checks))
    ? [
        `Created ${CONFIG_FILE}.`,
        ...describeWithOrigins(project.root, checks).map((line) => `  ${line}`),
        ...(others.length > 0 ? [OTHER_STEPS] : []),
      ]
    : [`Kept ${CONFIG_FILE}.`];
  if (!copy) return lines;
  setConfigValues(file, [[['copy'], copy]]);
  return [...lines, `Lanes get a copy of ${copy.join(', ') || 'no ignored file'} ("copy" in ${CONFIG_FILE}).`];
}
