import { readFile, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { DATA_FOLDER } from '../../storage/project.ts';
import { isInside } from '../../text/names.ts';
import { type Policy, pathViolation, plainPath } from '../../workspace/policy.ts';
import { listFiles } from '../../workspace/repository.ts';

const MAX_FILE_BYTES = 4 * 1024 * 1024;

/** The only way from the tools to the disk. */
export interface ProjectView {
  filesUnder(folder: string): string[];
  /** Rejects, with a reason fit for the model, whatever it may not see. */
  read(path: string): Promise<Buffer>;
}

export async function viewProject(folder: string, given: Policy): Promise<ProjectView> {
  const root = await realpath(folder);
  const policy = { ...given, protected: [...given.protected, '**/.git', DATA_FOLDER] };
  const files = (await listFiles(root)).filter((path) => pathViolation(path, policy) === null).sort();
  const known = new Set(files);

  return {
    filesUnder: (under) => files.filter((path) => isInside(path, plainPath(under))),
    async read(path) {
      const violation = pathViolation(path, policy);
      if (violation !== null) throw new Error(violation);
      // Ignored files stay hidden too: that is where secrets with other names are kept.
      if (!known.has(plainPath(path))) throw new Error(`${path} does not exist, or git ignores it.`);
      const file = join(root, plainPath(path));
      if ((await realpath(file)) !== file) throw new Error(`${path} is reached through a symbolic link.`);
      const stats = await stat(file);
      if (!stats.isFile()) throw new Error(`${path} is not a file.`);
      if (stats.size > MAX_FILE_BYTES) throw new Error(`${path} is larger than ${MAX_FILE_BYTES} bytes.`);
      return readFile(file);
    },
  };
}
