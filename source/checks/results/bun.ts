// The output of `bun test`, which can be asked for a report only by a flag or in the project's settings.

import { failureFrom, loadFailure } from './javascript.ts';
import { countIn, type Failure, type Reader, sections } from './test-results.ts';

const FILE = /^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$/gm;
const RESULT = /^(\((?:pass|fail|skip|todo)\)|[✓✗»✎]) (.*?)(?: \[[\d.]+m?s\])?(?:\n {2}\^ (.*))?$/gm;
const UNHANDLED = /^# Unhandled error between tests\n-+\n([\s\S]*?)^-+$/gm;

export const readBunTest: Reader = (text) => {
  const runs = sections(text, /^bun test v\d.*$/gm).map(
    ({ body }) => /^[\s\S]*?^Ran \d+ tests? across/m.exec(body)?.[0],
  );
  const ended = runs.filter((run) => run !== undefined);
  if (ended.length === 0) return null;
  // A long run lists its skipped and failed tests a second time at the end.
  const files = ended.flatMap((run) => sections(run, FILE, /^\d+ tests? (skipped|todo|failed):$/m));
  return {
    passed: countIn(ended.join('\n'), /^ *(\d+) pass$/gm),
    failures: files.flatMap(({ heading: [file = ''], body }) => failuresIn(file, body)),
  };
};

/** A test's error is printed above its result. */
function failuresIn(file: string, text: string): Failure[] {
  const failures = [...text.matchAll(UNHANDLED)].map(([, printed = '']) => loadFailure(file, errorIn(printed)));
  let start = 0;
  for (const { 0: line, 1: mark, 2: name = '', 3: note, index } of text.matchAll(RESULT)) {
    if (mark === '(fail)' || mark === '✗')
      failures.push(failureFrom(name, file, note ?? errorIn(text.slice(start, index))));
    start = index + line.length;
  }
  return failures;
}

/** The error follows an excerpt of the code, and that follows whatever the test logged. */
function errorIn(printed: string): string {
  const error = printed.split(/^ *\d+ \| .*\n *\^\n/m).slice(1)[0] ?? printed;
  return error.trimStart().replace(/^error: /, 'Error: ');
}
