// Reads the plain output of `go test`. We do not ask for JSON, since GOFLAGS=-json would replace the user's log, and
// reach `go list` and `go build` too.

import { dedent, type Failure, placesIn, type Reader } from './test-results.ts';

const PACKAGE_RESULT = /^(ok {2}|FAIL|\? {3})\t(\S+)(.*)$/;
const TEST_HEADING = /^ *(?:=== (?:RUN|CONT|NAME) +|--- (FAIL|PASS|SKIP): )(\S+)/;

export const readGoTest: Reader = (output) => {
  const text = output.replace(/^\{"(?:Time|ImportPath|Action)".*\n/gm, outputOfEvent);
  if (!new RegExp(PACKAGE_RESULT, 'm').test(text)) return null;
  const failures: Failure[] = [];
  let passed = 0;
  let lines: string[] = [];
  for (const line of text.split('\n')) {
    const [, outcome, name = '', note = ''] = PACKAGE_RESULT.exec(line) ?? [];
    if (outcome === undefined) {
      lines.push(line);
      continue;
    }
    if (/(build|setup) failed/.test(note)) failures.push({ name, file: null, kind: 'build', message: '', frames: [] });
    else if (outcome === 'FAIL') failures.push(...failuresOfPackage(name, lines));
    else if (outcome.startsWith('ok') && !note.includes('no tests to run')) passed++;
    lines = [];
  }
  return { passed, failures };
};

function outputOfEvent(event: string): string {
  const quoted = /"Output":("(?:[^"\\]|\\.)*")/.exec(event)?.[1];
  return quoted ? JSON.parse(quoted) : '';
}

function failuresOfPackage(name: string, lines: string[]): Failure[] {
  const logs = new Map<string, string>();
  const failed = new Set<string>();
  let current = name;
  for (const line of lines) {
    const [, outcome, test] = TEST_HEADING.exec(line) ?? [];
    if (test === undefined && line !== 'FAIL') logs.set(current, `${logs.get(current) ?? ''}${line}\n`);
    if (test === undefined) continue;
    // A panic follows the results of a subtest and its parents, which come in either order.
    if (outcome !== 'FAIL' || !failed.has(current) || !current.startsWith(`${test}/`)) current = test;
    if (outcome === 'FAIL') failed.add(test);
  }
  if (failed.size === 0) return [{ ...describe(name, lines.join('\n')), kind: 'crash' }];
  const isOnlyParent = (test: string) =>
    !logs.get(test)?.trim() && [...failed].some((other) => other.startsWith(`${test}/`));
  return [...failed].filter((test) => !isOnlyParent(test)).map((test) => describe(test, logs.get(test) ?? ''));
}

function describe(name: string, log: string): Failure {
  const panic = /^(panic|fatal error): .*/m.exec(log)?.[0];
  if (panic) return { name, file: null, kind: 'crash', message: panic, frames: placesIn(log, /^\t(.+\.go):(\d+)/gm) };
  const frames = placesIn(log, /^ +(\S+\.go):(\d+): /gm).slice(-1);
  return { name, file: null, kind: 'assertion', message: dedent(log), frames };
}
