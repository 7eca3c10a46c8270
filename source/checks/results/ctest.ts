// The output of CTest. Its tests are whole programs, so how one ended and what it printed must tell why it failed.

import { isTestFile } from '../file-roles.ts';
import { type Failure, placesIn, type Reader, sections } from './test-results.ts';

const RESULT = /^ *\d+\/\d+ Test +#\d+: (.+?) \.+ *(\S.*)$/gm;
const NOT_A_FAILURE = /^Passed|^\*\*\*(Skipped|Not Run \(Disabled\))/;
/** A failed `assert`, in the words of glibc, and of musl and macOS. */
const FAILED_ASSERT = /^\S+: (\S.*?):(\d+): .*Assertion .* failed|^Assertion failed: /gm;
/** These end a test with the same code as a failed check does. */
const CRASH =
  /: (command )?not found$|: No such file or directory$|Segmentation fault|ERROR: \w+Sanitizer|^(?!Assertion)\w+Error: |due to (a fatal error condition|unexpected exception)|C\+\+ exception with/m;

export const readCtest: Reader = (text) => {
  if (!/^\d+% tests passed/m.test(text)) return null;
  const tests = sections(text, RESULT, /^( +Start +\d+: |\d+% tests passed)/m);
  // With --repeat, a test's last result stands.
  const last = new Map(tests.map(({ heading: [name = '', status = ''], body }) => [name, { name, status, body }]));
  const results = [...last.values()];
  return {
    passed: results.filter(({ status }) => status.startsWith('Passed')).length,
    failures: results
      .filter(({ status }) => !NOT_A_FAILURE.test(status))
      .map(({ name, status, body }) => describe(name, status, body.trim())),
  };
};

function describe(name: string, status: string, printed: string): Failure {
  const frames = placesIn(printed, FAILED_ASSERT).filter(({ path }) => path !== '');
  const ending = status.replace(/\*\*\*| +[\d.]+ sec$/g, ' ').trim();
  const failure = { name, file: null, message: printed || ending, frames };
  if (ending.startsWith('Not Run')) return { ...failure, kind: 'build' };
  // An `assert` in the source is not the test's. The folders above the project may have any name.
  const isAsserted =
    printed.search(FAILED_ASSERT) >= 0
      ? frames.every(({ path }) => isTestFile(path.split('/').slice(-3).join('/'), null))
      : ending.startsWith('Failed') && !CRASH.test(printed);
  return { ...failure, kind: isAsserted ? 'assertion' : 'crash' };
}
