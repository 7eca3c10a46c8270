import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { UsageError } from '../errors.ts';
import { DATA_FOLDER, type Project, projectAt } from '../storage/project.ts';
import { forgetDeleted, refreshSpares } from '../storage/spare.ts';
import { parseTokens, parseUsd } from '../text/quantities.ts';

const SIGNS = ['harness.yaml', DATA_FOLDER, 'features.json', 'prd.json', 'feature_list.json', '.taskmaster', '.git'];

/** Every command lets the spares catch up with edits by hand, so that a later clean does not undo those. */
export function projectOf(command: Command): Project {
  const project = findProject(command);
  forgetDeleted(project);
  refreshSpares(project);
  return project;
}

/** The project named by `--project`, else the nearest folder upward that looks like one, else the current folder. */
function findProject(command: Command): Project {
  const named = namedFolder(command);
  if (named === undefined) return projectAt(nearestProject(process.cwd()) ?? process.cwd());
  if (!statSync(named, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`${resolve(named)} is not a folder. Give --project a folder that exists.`);
  }
  return projectAt(named);
}

export function isOutsideProject(command: Command): boolean {
  return (namedFolder(command) ?? nearestProject(process.cwd())) === null;
}

function namedFolder(command: Command): string | undefined {
  const { project, workspace } = command.optsWithGlobals<{ project?: string; workspace?: string }>();
  return project ?? workspace;
}

function nearestProject(folder: string): string | null {
  if (SIGNS.some((sign) => existsSync(join(folder, sign)))) return folder;
  return dirname(folder) === folder ? null : nearestProject(dirname(folder));
}

export function example(...lines: string[]): string {
  return `\nExample:\n${lines.map((line) => `  $ ${line}`).join('\n')}`;
}

export function expecting<T>(expected: string, parse: (text: string) => T | null): (text: string) => T {
  return (text) => {
    const value = parse(text);
    if (value === null) throw new InvalidArgumentError(`Expected ${expected}.`);
    return value;
  };
}

export const count = expecting('a whole number from 1', (text) => (/^[1-9]\d{0,5}$/.test(text) ? Number(text) : null));
export const tokenAmount = expecting('tokens, such as 500k or 2M', parseTokens);
export const dollarAmount = expecting('dollars, such as 25', parseUsd);

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
