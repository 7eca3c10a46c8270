import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import type { Environment } from '../../processes/supervisor.ts';
import { withoutRedirects } from '../git.ts';
import { isInside } from '../policy.ts';
import type { LaneFolder } from './folder.ts';

/** Each names an environment or a build folder that lanes would share with the checkout. */
const SHARED =
  /^(VIRTUAL_ENV(_PROMPT)?|UV_PROJECT_ENVIRONMENT|(POETRY|PIPENV)_ACTIVE|CARGO_TARGET_DIR|INIT_CWD|OLDPWD|npm_config_local_prefix|npm_package_\w+)$/;
const PYTHON_SIGNS = ['.venv', 'pyproject.toml', 'setup.py', 'requirements.txt'];

export function laneEnvironment({ checkout, top }: LaneFolder, inherited: Environment): Environment {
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
  }
  // A lane that loses its .git must not be taken for part of a repository above it.
  return { ...env, PWD: directory, GIT_CEILING_DIRECTORIES: dirname(top) };
}

function realFolder(folder: string): string {
  return existsSync(folder) ? realpathSync(folder) : resolve(folder);
}
