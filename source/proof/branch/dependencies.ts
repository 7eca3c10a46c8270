// Gives a scratch lane the dependencies that the checkout has installed, with nothing in them that leads back there.

import { existsSync, lstatSync, symlinkSync } from 'node:fs';
import { basename, delimiter, dirname, join, relative } from 'node:path';
import type { Environment } from '../../processes/supervisor.ts';
import { isInside } from '../../text/names.ts';
import type { Git } from '../../workspace/git.ts';
import { type CopyOptions, copyPaths, type Tops } from '../../workspace/installs/copy.ts';
import { copyPackageFolder, cutTies } from './package-copies.ts';
import type { Installed } from './setup-steps.ts';

const LOCK_FILE =
  /^(Cargo\.lock|package-lock\.json|yarn\.lock|pnpm-lock\.yaml|uv\.lock|poetry\.lock|Gemfile\.lock|composer\.lock)$/;

/** `git` is the checkout's. `onCopy` gets a function for each folder, which keeps its copy for the next time. */
export async function copyDependencies(
  git: Git,
  tops: Tops,
  options: CopyOptions & { onCopy(keep: () => Promise<void>): void },
): Promise<Installed[]> {
  const others = ['ls-files', '-z', '--others', '--directory', '--exclude-standard'];
  const found = (await Promise.all([git.list([...others, '--ignored']), git.list(others)])).flat();
  const installed: Installed[] = [];
  for (const path of found.map((entry) => entry.replace(/\/$/, ''))) {
    const kind = kindOf(join(tops.from, path));
    const isWanted = kind !== null || LOCK_FILE.test(basename(path)) || path.endsWith('.egg-info');
    if (!isWanted || existsSync(join(tops.to, path)) || !existsSync(dirname(join(tops.to, path)))) continue;
    const stats = lstatSync(join(tops.from, path));
    if (kind && stats.isDirectory()) options.onCopy(await copyPackageFolder(path, tops, options));
    else await copyPaths([path], tops, options).then(() => cutTies(path, stats, tops));
    if (kind) installed.push({ kind, folder: join(tops.to, dirname(path)) });
    // Detected gates look for it under this name.
    const usual = join(tops.to, dirname(path), '.venv');
    if (kind === 'venv' && !existsSync(join(tops.from, dirname(path), '.venv')) && !existsSync(usual))
      symlinkSync(basename(path), usual);
  }
  return installed;
}

function kindOf(folder: string): Installed['kind'] | null {
  if (existsSync(join(folder, 'pyvenv.cfg'))) return 'venv';
  const name = basename(folder);
  return name === 'node_modules' || name === 'vendor' ? name : null;
}

/** A lane's environment, with the Python environment that the user has active. `files` are the lane's tracked files. */
export function withUsersPython(inLane: Environment, tops: Tops, files: string[]): Environment {
  const env = { ...inLane };
  const { VIRTUAL_ENV } = process.env;
  if (VIRTUAL_ENV) {
    const copy = join(tops.to, relative(tops.from, VIRTUAL_ENV));
    env.VIRTUAL_ENV = isInside(VIRTUAL_ENV, tops.from) && existsSync(copy) ? copy : VIRTUAL_ENV;
    env.PATH = [join(env.VIRTUAL_ENV, 'bin'), ...(env.PATH ? [env.PATH] : [])].join(delimiter);
  }

  // An environment elsewhere may hold an editable install of the checkout. PYTHONPATH is searched before it.
  const packages = files.filter(
    (path) =>
      /(^|\/)(pyproject\.toml|setup\.(py|cfg))$/.test(path) && !/(^|\/)(tests?|fixtures|examples?)\//.test(path),
  );
  const roots = packages
    .map((path) => join(tops.to, dirname(path)))
    .map((root) => (existsSync(join(root, 'src')) ? join(root, 'src') : root));
  if (roots.length > 0)
    env.PYTHONPATH = [...new Set([...(env.PYTHONPATH ? [env.PYTHONPATH] : []), ...roots])].join(delimiter);
  return env;
}
