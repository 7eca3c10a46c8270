import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { buildScriptsIn, NODE_INSTALL, withoutPreAndPost } from '../../checks/installs.ts';
import { replaceSteps, type SetupStep, stepsOf } from '../../checks/setup-steps.ts';
import { isInside } from '../../text/names.ts';

/** For each kind of installed folder, the steps of a set-up that only make it. */
const INSTALL_STEPS = {
  node_modules: NODE_INSTALL,
  venv: /^(\S*python[\d.]* -m (venv|pip install)|\S*pip3? install|uv (sync|venv|pip)|poetry install)\b/,
  vendor: /^(composer|bundle) install\b/,
};
const MAKES_VENV = /^python[\d.]* -m venv \.venv$/;

/** Dependencies that are already there for the projects in and under `folder`. */
export interface Installed {
  kind: keyof typeof INSTALL_STEPS;
  folder: string;
}

/** What is left of a set-up once these are installed. Null for nothing. */
export function withoutInstalls(setup: string, directory: string, installed: Installed[]): string | null {
  const isDone = ({ command, folder }: SetupStep) =>
    installed.some((one) => isInside(folder, one.folder) && INSTALL_STEPS[one.kind].test(command));
  return replaceSteps(stepsOf(setup, directory), (step) => (isDone(step) ? buildsOf(step) : undefined));
}

/** An install also runs the project's own scripts, and what those build from the source is not among the copies. */
function buildsOf({ command, folder }: SetupStep): string[] {
  const manifest = join(folder, 'package.json');
  const runsScripts = NODE_INSTALL.test(command) && !command.includes('--ignore-scripts') && existsSync(manifest);
  const scripts = runsScripts ? buildScriptsIn(readFileSync(manifest, 'utf8')) : [];
  return withoutPreAndPost(scripts).map((name) => `npm run ${name}`);
}

/** Has each `.venv` that the set-up would make stand for this Python instead. */
export function lendPython(python: string, setup: string, directory: string, installed: Installed[]): Installed[] {
  const isMissing = (folder: string) => !installed.some((one) => one.kind === 'venv' && one.folder === folder);
  const steps = stepsOf(setup, directory).filter(
    ({ command, folder }) => MAKES_VENV.test(command) && isMissing(folder),
  );
  return steps.map(({ folder }) => {
    rmSync(join(folder, '.venv'), { recursive: true, force: true });
    mkdirSync(join(folder, '.venv/bin'), { recursive: true });
    writeFileSync(join(folder, '.venv/bin/python'), `#!/bin/sh\nexec ${quote([python])} "$@"\n`, { mode: 0o755 });
    return { kind: 'venv', folder };
  });
}
