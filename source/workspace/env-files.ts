import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { listFolder } from '../storage/list-folder.ts';
import { DATA_FOLDER } from '../storage/project.ts';
import { foldersUpToTop } from '../text/paths.ts';
import { isInstalled } from './generated-files.ts';
import { isSecret } from './policy.ts';

/** These files lie near the top, and the runner waits while it looks. */
const MOST_FOLDERS = 1000;
const SKIPPED = ['.git', DATA_FOLDER, 'target', 'vendor'];

function isEnvName(name: string): boolean {
  if (!name.includes('.env')) return false;
  return name.startsWith('.env')
    ? name === '.envrc' || isSecret(name)
    : /(?<!example|sample|template)\.env$/.test(name);
}

/** The `.env` files in the project, in the folders above it in its repository, and those that `copy` names. */
export function findEnvFiles(root: string, copy: string[]): string[] {
  const folders = ['.'];
  for (const folder of folders) {
    for (const name of listFolder(join(root, folder)).folders) {
      const path = join(folder, name);
      if (folders.length < MOST_FOLDERS && !SKIPPED.includes(name) && !isInstalled(`${path}/`)) folders.push(path);
    }
  }
  const found = [...foldersUpToTop(root).slice(1), ...folders.map((folder) => join(root, folder))].flatMap((folder) => {
    const { names, folders: inner } = listFolder(folder);
    return names.filter((name) => isEnvName(name) && !inner.includes(name)).map((name) => join(folder, name));
  });
  const copied = copy.map((path) => resolve(root, path)).filter((file) => isEnvName(basename(file)));
  return [...new Set([...copied, ...found])].filter(existsSync);
}

export function readEnvFile(file: string): NodeJS.ProcessEnv {
  try {
    // A password manager may serve the file through a pipe, on which a read would wait.
    return statSync(file).isFile() ? { ...parseEnv(readFileSync(file, 'utf8')) } : {};
  } catch {
    // An agent has our rights at most, so it cannot read the file either.
    return {};
  }
}
