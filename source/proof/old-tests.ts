import type { Failure } from '../checks/results/test-results.ts';
import type { BrokenTest } from '../model/proof.ts';
import { clip } from '../text/printable.ts';
import type { Change, FileTest } from './change.ts';
import type { TestRun } from './run-tests.ts';

const MOST_BROKEN = 50;
const LONGEST_MESSAGE = 500;

/** `gate` stands in for the tests' names where the runner gives none. */
export function brokenTests(change: Change, run: TestRun, gate: string): BrokenTest[] {
  if (run.isGreen) return [];
  const broken = run.failures.flatMap((failure) =>
    failure.kind === 'build' ? unloaded(change, failure) : named(failure),
  );
  if (broken.length > 0)
    return [...new Map(broken.map((test) => [`${test.file} ${test.name}`, test])).values()].slice(0, MOST_BROKEN);
  if (run.buildFailed) return unloaded(change, { name: gate, file: null, message: '' }).slice(0, MOST_BROKEN);
  // Every test passed, so the gate is red for something else, such as coverage of the new code.
  if (run.passed > 0 && !run.timedOut) return [];
  const message = run.timedOut ? 'The old tests did not end.' : 'The gate is red with the old tests.';
  return run.isReadable && !run.timedOut ? [] : [{ name: gate, file: null, message }];
}

function named({ name, file, frames, message }: Failure): BrokenTest {
  return { name, file: file ?? frames.at(-1)?.path ?? null, message: clip(message, LONGEST_MESSAGE) };
}

/** A file or package that does not build fails as a whole. The tests that the change replaced are the likely cause. */
function unloaded(change: Change, failure: Pick<Failure, 'name' | 'file' | 'message'>): BrokenTest[] {
  const message = clip(failure.message, LONGEST_MESSAGE) || 'It no longer builds.';
  const isThere = ({ file, name }: FileTest) => name !== null && (failure.file === null || failure.file === file.path);
  const replaced = change.replacedTests
    .filter(isThere)
    .map(({ name, file }) => ({ name: name ?? '', file: file.path, message }));
  return replaced.length > 0 ? replaced : [{ name: failure.name, file: failure.file, message }];
}
