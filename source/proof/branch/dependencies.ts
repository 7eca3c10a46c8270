// Gives a scratch lane the dependencies that the checkout has installed, with nothing in them that leads back there.

import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, delimiter, dirname, join, relative, resolve } from 'node:path';
import type { Environment } from '../../processes/supervisor.ts';
import { isInside } from '../../text/names.ts';
import { TOOL_CACHE } from '../../workspace/generated-files.ts';
import type { Git } from '../../workspace/git.ts';
import { type CopyOptions, copyPaths, type Tops } from '../../workspace/installs/copy.ts';
import type { Installed } from './setup-steps.ts';

/** Launchers, and the records of editable installs. */
const NAMES_THE_CHECKOUT =
  /\/\.?bin\/[^/]+$|\.(pth|egg-link)$|\/__editable__[^/]*\.py$|\/_[^/]*editable[^/]*\.py$|\/\.(modules\.yaml|pnpm-workspace-state[^/]*)$/;
const LOCK_FILE =
  /^(Cargo\.lock|package-lock\.json|yarn\.lock|pnpm-lock\.yaml|uv\.lock|poetry\.lock|Gemfile\.lock|composer\.lock)$/;

/** `git` is the checkout's. */
export async function copyDependencies(git: Git, tops: Tops, options: CopyOptions): Promise<Installed[]> {
  const others = ['ls-files', '-z', '--others', '--directory', '--exclude-standard'];
  const found = [...(await git.list([...others, '--ignored'])), ...(await git.list(others))];
  const installed: Installed[] = [];
  for (const path of found.map((entry) => entry.replace(/\/$/, ''))) {
    const kind = kindOf(join(tops.from, path));
    const isWanted = kind !== null || LOCK_FILE.test(basename(path)) || path.endsWith('.egg-info');
    if (!isWanted || existsSync(join(tops.to, path)) || !existsSync(dirname(join(tops.to, path)))) continue;
    await copyTree(path, tops, options);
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

async function copyTree(path: string, tops: Tops, options: CopyOptions): Promise<void> {
  const isFolder = lstatSync(join(tops.from, path)).isDirectory();
  const names = isFolder ? readdirSync(join(tops.from, path)).filter((name) => !TOOL_CACHE.test(name)) : [];
  if (isFolder) mkdirSync(join(tops.to, path));
  await copyPaths(isFolder ? names.map((name) => join(path, name)) : [path], tops, options);
  cutTies(path, tops);
}

/** Points the copy's links and launchers at the copy, and drops its caches, which name the checkout too. */
function cutTies(path: string, tops: Tops): void {
  const [from, to] = [join(tops.from, path), join(tops.to, path)];
  const found = lstatSync(to);
  if (TOOL_CACHE.test(basename(path))) rmSync(to, { recursive: true });
  else if (found.isSymbolicLink()) {
    const target = resolve(dirname(from), readlinkSync(to));
    rmSync(to);
    symlinkSync(isInside(target, tops.from) ? relative(dirname(from), target) : target, to);
  } else if (found.isDirectory()) {
    if ((found.mode & 0o700) !== 0o700) chmodSync(to, found.mode | 0o700);
    for (const name of readdirSync(to)) cutTies(join(path, name), tops);
  } else if (found.isFile() && NAMES_THE_CHECKOUT.test(from) && found.size < 1_000_000) {
    const bytes = readFileSync(to);
    if (!bytes.includes(tops.from) || bytes.includes(0)) return;
    rmSync(to);
    writeFileSync(to, movedIn(bytes.toString(), tops), { mode: found.mode });
  }
}

function movedIn(text: string, { from, to }: Tops): string {
  const [first = '', ...rest] = text.split(from);
  // /work/shop-tools is not inside /work/shop.
  return first + rest.map((after) => (/^[\w.-]/.test(after) ? from : to) + after).join('');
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
