// A lane for one command outside a run. It lies in the temporary folder with its own notes and new objects, so it needs
// no lock and writes nothing to the user's repository or home.

import { lstatSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../../config/schema.ts';
import { startTimeOf } from '../../processes/identity.ts';
import type { Supervisor } from '../../processes/supervisor.ts';
import type { Project } from '../../storage/project.ts';
import { removeTree } from '../../storage/remove-tree.ts';
import { shortHash } from '../../text/names.ts';
import { type Checkout, checkoutAt, type Repository } from '../checkout.ts';
import type { Lane } from '../workspace.ts';
import { findLane, folderName, gateFolderName } from './folder.ts';
import { hasStash } from './git-directory.ts';
import { openLanes } from './lane.ts';
import { removeLane } from './remove.ts';

/** A lane for the user's `shell` is kept if they changed it. */
type Purpose = 'prove' | 'try' | 'shell';

interface ScratchOptions {
  purpose: Purpose;
  config(): Config;
  warn(text: string): void;
  supervisor?: Supervisor;
  /** The folder to make it in, if not the temporary one. */
  parent?: string;
}

export interface ScratchLane {
  lane: Lane;
  checkout: Checkout;
  /** Resolves with false if it is kept. */
  remove(salvage?: () => Promise<unknown>): Promise<boolean>;
}

export async function openScratchLane(
  project: Project,
  repository: Repository,
  options: ScratchOptions,
): Promise<ScratchLane> {
  const { parent = tmpdir() } = options;
  const stem = `harness-${options.purpose}-${shortHash(project.root)}-`;
  for (const folder of abandonedFolders(parent, stem))
    await (await openAt(folder, project, repository, options)).remove();

  const folder = realpathSync(mkdtempSync(join(parent, `${stem}${process.pid}-`)));
  mkdirSync(join(folder, 'objects/info'), { recursive: true });
  writeFileSync(join(folder, 'objects/info/alternates'), `${join(repository.commonDirectory, 'objects')}\n`);
  return openAt(folder, project, repository, options);
}

async function openAt(
  folder: string,
  project: Project,
  repository: Repository,
  options: ScratchOptions,
): Promise<ScratchLane> {
  const { purpose } = options;
  const folders = { home: folder, lanesFolder: join(folder, 'lanes'), objects: join(folder, 'objects') };
  const checkout = await checkoutAt(project, repository, folders, { ...options, sharedFiles: [] });
  const lanes = openLanes(checkout);
  const [lane, name] =
    purpose === 'shell' ? [lanes.lane(purpose), folderName(purpose)] : [lanes.gateLane(0), gateFolderName(0)];
  return {
    lane,
    checkout,
    async remove(salvage) {
      const found = findLane(checkout, name);
      if (purpose === 'shell' && (hasStash(found) || (await lane.isTouched()))) return false;
      await removeLane(found, salvage);
      await removeTree(folder);
      return true;
    },
  };
}

/** Finds the folders that a killed command left behind. Their teardown has not run. */
function abandonedFolders(parent: string, stem: string): string[] {
  return readdirSync(parent)
    .filter((name) => name.startsWith(stem) && startTimeOf(Number.parseInt(name.slice(stem.length), 10)) === null)
    .map((name) => join(realpathSync(parent), name))
    .filter((folder) => lstatSync(folder, { throwIfNoEntry: false })?.uid === process.getuid?.());
}
