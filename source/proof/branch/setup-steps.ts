import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse, quote } from 'shell-quote';
import { buildScriptsIn, NODE_INSTALL } from '../../checks/installs.ts';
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

interface SetupCommand {
  /** With the brackets and spaces around it. */
  text: string;
  command: string;
  folder: string;
}

/** Follows the `cd` in `a && (cd b && c)`, which is how detection writes the set-up of several projects. */
function stepsOf(setup: string, directory: string): SetupCommand[] {
  let folder = directory;
  return setup.split('&&').map((text) => {
    const command = text.replace(/^[\s(]+|[\s)]+$/g, '');
    const step = { text, command, folder };
    if (command.startsWith('cd ')) folder = resolve(folder, String(parse(command.replaceAll('$', '\\$'))[1]));
    if (text.trimEnd().endsWith(')')) folder = directory;
    return step;
  });
}

/** What is left of a set-up once these are installed. Null for nothing. */
export function withoutInstalls(setup: string, directory: string, installed: Installed[]): string | null {
  const isDone = ({ command, folder }: SetupCommand) =>
    installed.some((one) => isInside(folder, one.folder) && INSTALL_STEPS[one.kind].test(command));
  const steps = stepsOf(setup, directory);
  const left = steps.map((step) => (isDone(step) ? buildsOf(step) : step.command));
  if (left.every((command) => command === 'true' || command.startsWith('cd '))) return null;
  return steps.map(({ text, command }, index) => text.replace(command, () => left[index] ?? command)).join('&&');
}

/** An install also runs the project's own scripts, and what those build from the source is not among the copies. */
function buildsOf({ command, folder }: SetupCommand): string {
  const manifest = join(folder, 'package.json');
  const runsScripts = NODE_INSTALL.test(command) && !command.includes('--ignore-scripts') && existsSync(manifest);
  const scripts = runsScripts ? buildScriptsIn(readFileSync(manifest, 'utf8')) : [];
  // The flag leaves out only each script's `pre` and `post`, which are in the list themselves.
  return scripts.map((name) => `npm run --ignore-scripts ${name}`).join(' && ') || 'true';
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
