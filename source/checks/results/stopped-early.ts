// Known failures can be accepted only if the rest of the gate ran. This file decides when that is in doubt.

import { realpathSync } from 'node:fs';
import { posix } from 'node:path';
import { runsTests } from '../../model/gates.ts';
import type { Output } from '../output.ts';
import { openProject } from '../project-folder.ts';
import { type Program, programsAndShellChecksOf, SHELL_CHECKS } from '../scripts/programs.ts';
import { recogniseTool } from '../scripts/tools.ts';
import { isSetToBail } from './bail-settings.ts';
import type { Failure } from './test-results.ts';

export const MOST_FAILING_TESTS = 500;

/** What runners and the tools that start them print when they give up, or echo from a script. */
const GAVE_UP = [
  /\s--(bail|fail-?fast)\b(?![= ](0|false)\b)|\s-failfast\b(?!=false)/,
  /^ *Bail out!/m,
  // pytest, also under xdist
  /! (stopping after \d+ |[\w.]*Interrupted: )/,
  // Go
  /^panic: /m,
  // Bun
  /^Bailed out after \d/m,
  // nextest
  /tests? (was|were) not run due to/,
  // Playwright
  /^Testing stopped early after/m,
  // Maven, with a module that it did not reach
  /^\[INFO\] .* SKIPPED$/m,
];
const RED_PACKAGE = /^npm (?:error|ERR!) +(?:at )?location:? (.+)$|^(\/.+):\n\s*ERROR\s/gm;

interface TestCommand {
  run: string;
  cwd: string;
  env: Record<string, string | undefined>;
}

export function mayHideFailures({ run, cwd, env }: TestCommand, failures: Failure[], output: Output): boolean {
  const text = `${run} ${env.GOFLAGS ?? ''}\n${output.plain()}`;
  if (failures.length > MOST_FAILING_TESTS || failures.some(({ endsRun }) => endsRun) || saysItGaveUp(text))
    return true;
  const { folder } = openProject(cwd);
  const programs = programsAndShellChecksOf(run, folder);
  return (
    programs.some((program) => isSetToBail(program, folder.at(program.folder))) ||
    hasMoreAfterTests(programs) ||
    hasUnexplainedPackage(text, cwd, failures)
  );
}

function saysItGaveUp(text: string): boolean {
  const isCargoCutShort = text.includes('to rerun pass `') && !/^error: \d+ targets? failed/m.test(text);
  const isPnpmCutShort = text.includes('ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL') && /^Scope: /m.test(text);
  return isCargoCutShort || isPnpmCutShort || GAVE_UP.some((pattern) => pattern.test(text));
}

/** A program that follows red tests is either skipped, or has no exit code of its own by which to judge it. */
function hasMoreAfterTests(programs: Program[]): boolean {
  const runners = programs.filter(mayRunTests);
  return (runners.length > 0 ? runners : programs).some(
    (runner) =>
      runner.isInLoop || programs.slice(programs.indexOf(runner) + 1).some((later) => !areApart(runner, later)),
  );
}

function mayRunTests({ text, tool }: Program): boolean {
  const known = recogniseTool(text.split(' '));
  return known ? known.kind === 'test' : !SHELL_CHECKS.test(tool) && runsTests({ name: '', run: text });
}

function areApart(one: Program, other: Program): boolean {
  return one.batch !== null && one.batch.call === other.batch?.call && one.batch.folder !== other.batch.folder;
}

/** Where every package has its turn, one may be red with no failing test, as when it does not compile. */
function hasUnexplainedPackage(text: string, cwd: string, failures: Failure[]): boolean {
  const red = new Set([...text.matchAll(RED_PACKAGE)].map(([, ofNpm, ofPnpm]) => ofNpm ?? ofPnpm ?? ''));
  const root = realpathSync(cwd);
  const holdsFailure = (folder: string) =>
    failures.some(
      ({ file }) => file !== null && posix.resolve(root, file).startsWith(`${posix.resolve(root, folder)}/`),
    );
  return red.size > 1 && ![...red].every(holdsFailure);
}
