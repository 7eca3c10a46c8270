// Which of a runner's results belong to the tests that the change adds or edits.

import { join, posix } from 'node:path';
import type { Focus } from '../checks/results/request.ts';
import type { Failure } from '../checks/results/test-results.ts';
import { groupBy } from '../model/group-by.ts';
import { type Change, type FileTest, testsIn } from './change.ts';
import { holdsLine } from './code.ts';

export function focusOn(tests: FileTest[], directory: string): Focus | null {
  if (tests.length === 0) return null;
  const names = [...new Set(tests.flatMap(({ filter }) => filter ?? []))];
  // They go into commands and patterns as they are.
  const areSafe = names.length <= 200 && names.every((name) => /^\w[\w.]*$/.test(name));
  return { files: [...new Set(tests.map(({ file }) => join(directory, file.path)))], names: areSafe ? names : [] };
}

type FailedAt = Pick<Failure, 'name' | 'file' | 'frames'>;

/** Sorts the tests once, since there may be thousands of them and as many failures. */
export function newTestFinder(change: Change): (failure: FailedAt) => boolean {
  const fingerprints = new Set(change.newTests.map(({ fingerprint }) => fingerprint));
  const isNew = ({ fingerprint }: FileTest) => fingerprints.has(fingerprint);
  const tests = testsIn(change.files, 'now');
  const byName = groupBy(tests, ({ name }) => name);
  return (failure) => {
    const titles = failure.name.split(' > ').map((_, start, parts) => parts.slice(start).join(' > '));
    const names = new Set([...titles, ...functionsIn(failure.name)]);
    const candidates = [...names].flatMap((name) => byName.get(name) ?? []);
    const named = candidates.filter((test) => hasName(failure, test) && mayBeIn(failure, test));
    return isAmong(failure, named, tests, isNew);
  };
}

function functionsIn(name: string): string[] {
  return name.replace(/\[.*/s, '').split(/::|\//);
}

function isAmong(failure: FailedAt, named: FileTest[], tests: FileTest[], isNew: (test: FileTest) => boolean): boolean {
  if (named.length > 0 && (named.every(isNew) || !named.some(isNew))) return named.some(isNew);
  // Tests lie in order, so the last one to hold a line is the innermost.
  const holding = failure.frames.flatMap(({ path, line }) => {
    const holds = ({ file, range }: FileTest) =>
      `/${file.path}`.endsWith(`/${path}`) && file.now && holdsLine(file.now, range, line);
    return tests.findLast(holds) ?? [];
  });
  return (holding.length > 0 ? holding : named).some(isNew);
}

function hasName({ name }: FailedAt, test: FileTest): boolean {
  if (test.name === null) return false;
  if (test.filter === undefined) return ` > ${name}`.endsWith(` > ${test.name}`);
  return functionsIn(name).includes(test.name);
}

/** The runner may have run a compiled copy, in another folder and with another extension. */
function mayBeIn({ file }: FailedAt, test: FileTest): boolean {
  return file === null || posix.parse(file).name === posix.parse(test.file.path).name;
}
