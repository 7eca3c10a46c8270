// For the few jobs that work in the user's own folder and not in a lane.

import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import { type Exec, execIn } from '../sandbox/exec.ts';
import type { Place } from '../sandbox/place.ts';
import { DATA_FOLDER } from '../storage/project.ts';
import { findEnvFiles } from './env-files.ts';
import { type Git, gitIn, withoutRedirects } from './git.ts';
import { privateFilesOf } from './private-files.ts';
import { type Location, locateRepository } from './repository.ts';

export function placeInCheckout(git: Git, location: Location, directory: string): Place {
  return {
    directory,
    project: directory,
    writable: [location.top],
    ports: [],
    environment: withoutRedirects,
    privateFiles: () => privateFilesOf(git, location),
  };
}

/** As `lane.exec`, in a folder that may or may not be in a repository. */
export function execInFolder(folder: string, config: Config): Exec {
  return async (role, command) => {
    const found = await locateRepository(folder).catch(() => null);
    const location = found ?? { top: folder, prefix: '', gitDirectory: '', commonDirectory: '' };
    const place = placeInCheckout(gitIn(location.top), location, folder);
    // Outside a repository nothing is ignored, so the names of files say which are private.
    const byName = async () => ({ hidden: [...findEnvFiles(folder, []), join(folder, DATA_FOLDER)], shown: [] });
    return execIn(found ? place : { ...place, privateFiles: byName }, { config }, role, command);
  };
}
