// Takes a set-up apart into its steps, so that those whose work is done can be replaced.

import { resolve } from 'node:path';
import { parse } from 'shell-quote';

export interface SetupStep {
  /** With the brackets and spaces around it, and what joins it to the next. */
  text: string;
  command: string;
  folder: string;
}

/** Follows the `cd` in `a && (cd b && c)`, which is how detection writes the set-up of several projects. */
export function stepsOf(setup: string, directory: string): SetupStep[] {
  let folder = directory;
  return setup.split(/(?<=&&|;|\n)/).map((text) => {
    const own = text.replace(/(&&|;|\n)$/, '');
    const command = own.replace(/^[\s(]+|[\s)]+$/g, '');
    const step = { text, command, folder };
    if (command.startsWith('cd ')) folder = resolve(folder, String(parse(command.replaceAll('$', '\\$'))[1]));
    if (own.trimEnd().endsWith(')')) folder = directory;
    return step;
  });
}

/** The set-up, with other commands in place of each step that `instead` gives a list for. Null if nothing is left. */
export function replaceSteps(steps: SetupStep[], instead: (step: SetupStep) => string[] | undefined): string | null {
  const left = steps.map((step) => {
    const commands = instead(step);
    // `set -e` takes no notice of a failure in the middle of a bare list.
    const joined = commands && (commands.length > 1 ? ` ( ${commands.join(' && ')} )` : (commands[0] ?? 'true'));
    return { ...step, now: joined ?? step.command };
  });
  if (left.every(({ now }) => /^(true|cd .*|)$/.test(now))) return null;
  return left
    .map(({ text, command, now }) => text.replace(command, () => now))
    .join('')
    .trimStart();
}
