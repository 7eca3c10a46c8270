// A step's script as the commands that could each run alone on this machine.

import { ASSIGNMENT, quoteWord, splitCommands } from '../scripts/shell.ts';
import type { CiStep } from './job.ts';

/** One command of a step, or a whole block whose commands cannot run apart. */
export interface CiCommand {
  text: string;
  folder: string;
  env: Record<string, string>;
  step: CiStep;
}

/** Variables that change only how CI looks, or that belong to its machine. */
const NOT_FOR_GATES =
  /COLOR|VERSION|TOKEN|CACHE|PATH$|HOME|_DIR$|^(CI|OS|CARGO|TERM|PYTHON|GO111MODULE|CARGO_INCREMENTAL|RUST_BACKTRACE|(LD|UV|PIP|TURBO|COVERAGE)_.*)$/i;
const OPENS_BLOCK = /^((then|do|else) )?(if|for|while|until|case) |^(\{|\(|\w+\(\))( |$)/;

export function commandsOfStep(step: CiStep): CiCommand[] {
  const lines: CiCommand[] = [];
  const env = { ...step.env };
  const start = step.folder.replace(/^\.\/(?=.)|(?<=.)\/$/g, '');
  let [folder, pending, depth] = [start, '', 0];
  // An expression of GitHub's has operators of its own.
  const script = step.script.replace(/\$\{\{.*?\}\}/g, (expression) =>
    expression.replace(/\s/g, '').replace(/[|&]+/g, '…'),
  );
  for (const { text, words, separator } of splitCommands(script)) {
    if (OPENS_BLOCK.test(text)) depth++;
    if (/^(fi|done|esac|[})])( |$)/.test(text)) depth--;
    // What follows the start of a here-document is no command.
    if (text.includes('<<')) depth = Infinity;
    const whole = pending + text;
    const goesOn = depth > 0 || /^\|\|?$/.test(separator);
    pending = goesOn ? `${whole}${separator === '\n' ? ';' : ` ${separator}`} ` : '';
    if (goesOn) continue;

    const [first = '', second = ''] = whole === text ? words : [];
    const assignment = words.length === (first === 'export' ? 2 : 1) ? second || first : '';
    if (/^(cd|pushd)$/.test(first)) folder = folder === '.' || second.startsWith('/') ? second : `${folder}/${second}`;
    else if (first === 'popd') folder = start;
    else if (ASSIGNMENT.test(assignment) && !/\$\(|`/.test(text))
      env[assignment.replace(/=.*/s, '')] = assignment.replace(ASSIGNMENT, '');
    else lines.push({ text: separator === '&' ? `${whole} &` : whole, folder, env: { ...env }, step });
  }
  return pending ? [...lines, { text: pending.trim(), folder, env, step }] : lines;
}

/** Fills in the step's variables, and drops what picks one of CI's versions, shards or logs. */
export function localCommand({ text, env }: CiCommand): string {
  const known = new Map(Object.entries({ GITHUB_WORKSPACE: '.', CI_PROJECT_DIR: '.', ...env }));
  return text
    .replace(/^(\w+=\S* )+/, (all) =>
      all.replace(/(\w+)=[^\s'"]* /g, (one, name) => (NOT_FOR_GATES.test(name) && name !== 'PYTHONPATH' ? '' : one)),
    )
    .replace(/\$\{(\w+)\}|\$(\w+)/g, (whole, braced, bare) => {
      const value = known.get(braced ?? bare);
      return value !== undefined && /^[\w\s=,./:@+-]*$/.test(value) ? value.trim().replace(/\s+/g, ' ') : whole;
    })
    .replace(/( 2>&1)?( \| tee .*)?$/, '')
    .replace(/ --shard[ =]\S+|(?<=^cargo) \+\S+| --target[ =]x86_64-unknown-linux-gnu/g, '')
    .replace(/(?<=^uvx? .*) (--python|-p)[ =](python|pypy)?\d\S*/, '')
    .replace(/(?<=\b(pre-commit|prek) run).*/, ' --all-files')
    .replace(/^go test (?!.*-run\b).*/, (command) => command.replace(/ -bench[ =]\S+| -benchmem/g, ''))
    .replace(/^python(?= )/, 'python3');
}

/** The line's variables that its tools may depend on, as a prefix for a command. */
export function variablesOf({ env }: CiCommand, usesCargo: boolean): string {
  const isForTools = (name: string) =>
    name === 'PYTHONPATH' || (!NOT_FOR_GATES.test(name) && (usesCargo || !/^(RUST|CARGO)/.test(name)));
  return Object.entries(env)
    .filter(
      ([name, value]) =>
        ASSIGNMENT.test(`${name}=`) && /^\w+$/.test(name) && isForTools(name) && !/^$|\$|:\/\/|^\//.test(value),
    )
    .map(([name, value]) => `${name}=${quoteWord(value)} `)
    .join('');
}
