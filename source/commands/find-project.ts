import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../errors.ts';
import { DATA_FOLDER, type Project, projectAt } from '../storage/project.ts';

const SIGNS = ['harness.yaml', DATA_FOLDER, 'features.json', 'prd.json', 'feature_list.json', '.taskmaster', '.git'];

/** The project named by `--project`, else the nearest folder upward that looks like one, else the current folder. */
export function projectOf(command: Command): Project {
  const { project, workspace } = command.optsWithGlobals<{ project?: string; workspace?: string }>();
  const named = project ?? workspace;
  if (named === undefined) return projectAt(nearestProject(process.cwd()) ?? process.cwd());
  if (!statSync(named, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`${resolve(named)} is not a folder. Give --project a folder that exists.`);
  }
  return projectAt(named);
}

function nearestProject(folder: string): string | null {
  if (SIGNS.some((sign) => existsSync(join(folder, sign)))) return folder;
  return dirname(folder) === folder ? null : nearestProject(dirname(folder));
}
