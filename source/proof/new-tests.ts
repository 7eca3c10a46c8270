// Which of a runner's results belong to the tests that the change adds or edits.

import { join, posix } from 'node:path';
import type { Focus } from '../checks/results/request.ts';
import type { Failure } from '../checks/results/test-results.ts';
import { type Change, type FileTest, testsIn } from './change.ts';
import { holdsLine } from './code.ts';

export function focusOn(tests: FileTest[], directory: string): Focus | null {
  if (tests.length === 0) return null;
  const names = [...new Set(tests.flatMap(({ filter }) => filter ?? []))];
  // They go into commands and patterns as they are.
  const areSafe = names.length <= 200 && names.every((name) => /^\w[\w.]*$/.test(name));
  return { files: [...new Set(tests.map(({ file }) => join(directory, file.path)))], names: areSafe ? names : [] };
}

export function isNewTest(change: Change, failure: Failure): boolean {
  const isNew = (test: FileTest) => change.newTests.some(({ fingerprint }) => fingerprint === test.fingerprint);
  const tests = testsIn(change.files, 'now');
  const named = tests.filter((test) => hasName(failure, test) && mayBeIn(failure, test));
  if (named.length > 0 && (named.every(isNew) || !named.some(isNew))) return named.some(isNew);
  // Tests lie in order, so the last one to hold a line is the innermost.
  const holding = failure.frames.flatMap(({ path, line }) => {
    const holds = ({ file, range }: FileTest) =>
      `/${file.path}`.endsWith(`/${path}`) && file.now && holdsLine(file.now, range, line);
    return tests.findLast(holds) ?? [];
  });
  return (holding.length > 0 ? holding : named).some(isNew);
}

function hasName({ name }: Failure, test: FileTest): boolean {
  if (test.name === null) return false;
  if (test.filter === undefined) return ` > ${name}`.endsWith(` > ${test.name}`);
  return name.replace(/\[.*/s, '').split(/::|\//).includes(test.name);
}

/** The runner may have run a compiled copy, in another folder and with another extension. */
function mayBeIn({ file }: Failure, test: FileTest): boolean {
  return file === null || posix.parse(file).name === posix.parse(test.file.path).name;
}
