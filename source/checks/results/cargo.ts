// The output of `cargo test`, which has no report on stable Rust, and of nextest, which writes one only if its settings say so.

import { combine, countIn, type Failure, type Reader, sections } from './test-results.ts';

const NEXTEST_RUN = /^ +Starting \d+ tests? across [\s\S]*?^ +Summary \[.*(\n {2}.*)*/gm;
const NEXTEST_FAILURE =
  /^ +(?:TRY \d+ )?(FAIL(?: \+ LEAK)?|LEAK-FAIL|XFAIL|TIMEOUT|TMT|ABORT|SIG ?\w+|ABRT|SEGV) \[.*?\] (?:\(.*?\) )?(\S+ +(\S+))$/gm;

export const readCargoTest: Reader = (output) => {
  // nextest shows what each failed test printed, which is a run of one test.
  const text = output.replace(NEXTEST_RUN, '');
  if (!/^running \d+ tests?$/m.test(text)) return null;
  const logs = sections(text, /^---- (.+) stdout ----$/gm, /^(failures|successes):$/m);
  const listed = sections(text, /^failures:\n(?= {4}\S)/gm, /^$/m).flatMap(({ body }) => body.trim().split(/\n +/));
  const failures = listed.map((name) => {
    // With --nocapture, a test's panic is in the midst of the output.
    const uncaptured = text.slice(text.indexOf(`thread '${name}' `)).split(/\n\n|\ntest /, 1)[0] ?? '';
    return failureIn(name, logs.find(({ heading }) => heading[0] === name)?.body ?? uncaptured);
  });
  for (const [message, name = ''] of text.matchAll(/^thread '(.+)' .*has overflowed its stack$/gm))
    failures.push({ name, file: null, kind: 'crash', message, frames: [] });
  return { passed: countIn(text, /^test result: \w+\. (\d+) passed/gm), failures };
};

export const readNextest: Reader = (text) =>
  combine(
    (text.match(NEXTEST_RUN) ?? []).map((run) => {
      const end = run.search(/^ +Summary \[/m);
      const logs = sections(run.slice(0, end), NEXTEST_FAILURE, /^(─+$| +[A-Z][A-Z \d]+ \[)/m);
      const failures = sections(run.slice(end), NEXTEST_FAILURE).map(
        ({ heading: [status = '', id, name = ''], body }) => {
          // With `--failure-output final`, the log is in the summary.
          const log = body.trim() ? body : (logs.findLast(({ heading }) => heading[1] === id)?.body ?? '');
          return failureIn(name, log.replace(/^ {4}/gm, '').trim() || status);
        },
      );
      return { passed: countIn(run, /^ +Summary \[.*: (\d+) passed/gm), failures };
    }),
  );

export function failureIn(name: string, log: string): Failure {
  // Before Rust 1.73, the place came after the message.
  const panic = log.replace(/panicked at '([\s\S]*)', (.+:\d+:\d+)$/m, 'panicked at $2:\n$1');
  const [, path, line, said] = /panicked at (.+):(\d+):\d+:\n([\s\S]*)/.exec(panic) ?? [];
  const message = (said ?? log).replace(/^(note: run with `RUST_BACKTRACE|stack backtrace:)[\s\S]*/m, '').trim();
  const kind = /^assertion |did not panic as expected|did not contain expected string/m.test(message)
    ? 'assertion'
    : 'crash';
  // A doctest's panic names a place in a file that rustdoc made.
  const [, file, start] = /^(.+\.rs) - .*\(line (\d+)\)/.exec(name) ?? [];
  if (file) {
    const frames = [{ path: file, line: Number(start) }];
    return { name, file, kind: log.includes("Couldn't compile the test") ? 'build' : kind, message, frames };
  }
  return { name, file: null, kind, message, frames: path ? [{ path, line: Number(line) }] : [] };
}
