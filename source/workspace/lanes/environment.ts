import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import type { Environment } from '../../processes/supervisor.ts';
import { isInside } from '../../text/names.ts';
import { foldersAbove, inHome } from '../../text/paths.ts';
import { withoutRedirects } from '../git.ts';
import { isGateLane, type LaneFolder } from './folder.ts';

/** Each names an environment or a build folder that lanes would share with the checkout. */
const SHARED =
  /^(VIRTUAL_ENV(_PROMPT)?|UV_PROJECT_ENVIRONMENT|(POETRY|PIPENV)_ACTIVE|CARGO_(TARGET|BUILD_TARGET|BUILD_BUILD)_DIR|INIT_CWD|OLDPWD|npm_config_local_prefix|npm_package_\w+)$/;
const CARGO_FOLDER = /^[^#\n]*\b(?:target|build)-dir"?\s*=\s*["']([^"']+)/gm;
const PYTHON_SIGNS = ['.venv', 'pyproject.toml', 'setup.py', 'requirements.txt'];

export function laneEnvironment(lane: LaneFolder, inherited: Environment): Environment {
  const { checkout, top } = lane;
  const directory = resolve(top, checkout.prefix);
  const env = Object.fromEntries(Object.entries(withoutRedirects(inherited)).filter(([name]) => !SHARED.test(name)));
  // In a repository of dotfiles the top is HOME, where the user's own tools are.
  const [original, copy] = isInside(homedir(), checkout.top)
    ? [resolve(checkout.top, checkout.prefix), directory]
    : [checkout.top, top];
  const activated = inherited.VIRTUAL_ENV && realFolder(join(inherited.VIRTUAL_ENV, 'bin'));

  const toLane = (folder: string) => {
    if (!isAbsolute(folder)) return [folder];
    const real = realFolder(folder);
    if (real === activated) return [];
    return isInside(real, original) && !isInside(homedir(), original)
      ? [join(copy, relative(original, real))]
      : [folder];
  };
  for (const name of ['PATH', 'PYTHONPATH', 'NODE_PATH']) {
    if (env[name] !== undefined) env[name] = env[name].split(delimiter).flatMap(toLane).join(delimiter);
  }
  if (PYTHON_SIGNS.some((sign) => existsSync(join(directory, sign)))) {
    env.PATH = [join(directory, '.venv/bin'), ...(env.PATH ? [env.PATH] : [])].join(delimiter);
    env.POETRY_VIRTUALENVS_IN_PROJECT = 'true';
    // uv links to the files in its cache, as pnpm does below.
    if (!isGateLane(lane)) env.UV_LINK_MODE = 'copy';
  }
  // pnpm links to the files in its store, so an agent's edit of a package would reach every lane and the checkout.
  if (!isGateLane(lane) && [top, directory].some((folder) => existsSync(join(folder, 'pnpm-lock.yaml')))) {
    env.npm_config_package_import_method = 'clone-or-copy';
    env.pnpm_config_package_import_method = 'clone-or-copy';
  }
  // A lane that loses its .git must not be taken for part of a repository above it.
  const own = { PWD: directory, GIT_CEILING_DIRECTORIES: dirname(top) };
  return { ...env, ...own, ...ownCargoFolders(env, directory, top), ...(checkout.signs && withoutSigning(env)) };
}

/** Cargo's settings may name one build folder for all projects. The lane's then goes in `.git`, where git ignores it. */
function ownCargoFolders(env: Environment, directory: string, top: string): Environment {
  const settings = [
    ...[directory, ...foldersAbove(directory)].map((folder) => join(folder, '.cargo')),
    env.CARGO_HOME ?? inHome(env, '.cargo'),
  ];
  const leavesLane = (folder: string, name: string) =>
    existsSync(join(folder, name)) &&
    [...readFileSync(join(folder, name), 'utf8').matchAll(CARGO_FOLDER)].some(
      ([, path = '']) => path.startsWith('{cargo') || !isInside(resolve(dirname(folder), path), top),
    );
  if (!settings.some((folder) => leavesLane(folder, 'config.toml') || leavesLane(folder, 'config'))) return {};
  const folder = join(top, '.git/cargo-target');
  return { CARGO_TARGET_DIR: folder, CARGO_BUILD_BUILD_DIR: folder };
}

/** The user's keys are out of reach in a lane, so an agent's own commits and those that tests make go unsigned. */
function withoutSigning({ GIT_CONFIG_PARAMETERS = '' }: Environment): Environment {
  return { GIT_CONFIG_PARAMETERS: `${GIT_CONFIG_PARAMETERS} 'commit.gpgsign=false' 'tag.gpgsign=false'`.trim() };
}

function realFolder(folder: string): string {
  return existsSync(folder) ? realpathSync(folder) : resolve(folder);
}
