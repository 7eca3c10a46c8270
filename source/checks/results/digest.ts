import { afterCut, clip } from '../../text/printable.ts';
import { plural } from '../../text/quantities.ts';
import type { Failure } from './test-results.ts';

const COMPILER_ERROR = new RegExp(
  [
    /^error(\[E\d+\])?: .*\n +--> .*(\n *(\d+ )?[|=].*)*/, // rustc
    /^\S.*(\(\d+,\d+\):|:\d+:\d+ -) error [A-Z]+\d+: .*(\n {2}.*)*/, // tsc, C#
    /^(error: )?(TS\d+ \[ERROR\]: |Module not found ").*(\n.*){0,3}?\n +at .*/, // Deno
    /^\S+\.go:\d+:\d+: .*(\n\t.*)*/,
    /^\S+:\d+(:\d+)?: (fatal )?error: .*/, // gcc, clang, javac, mypy
    /^\[ERROR\] \S+:\[\d+,\d+\] .*/, // Maven
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);

const MOST_DESCRIBED = 6;
const MOST_NAMED = 20;
const LONGEST_MESSAGE = 700;
const LONGEST_NAME = 200;
const ENDING = 800;

/** The failing tests and the compiler's first errors. Null if there are neither. */
export function digestOf(failures: Failure[], output: string): string | null {
  const errors = compilerErrors(output);
  // A test in several Vitest projects fails alike in each.
  const distinct = [...new Map(failures.map((failure) => [heading(failure) + failure.message, failure])).values()];
  // Go says only that a package did not build, and the compiler says why.
  const tests = distinct.filter(({ kind, message }) => kind !== 'build' || message !== '' || errors.length === 0);
  if (tests.length + errors.length === 0) return null;
  const parts = [...describeErrors(errors), ...describeTests(tests)];
  // Where no test says why, an error that looks like a compiler's may not be what made the gate red.
  if (tests.every(({ message }) => message === ''))
    parts.push(`The output ends:\n${afterCut(output.slice(-ENDING)).trim()}`);
  return parts.join('\n\n');
}

function describeErrors(errors: string[]): string[] {
  const first = errors.slice(0, MOST_DESCRIBED).map((error) => clip(error, LONGEST_MESSAGE));
  const rest = errors.length - first.length;
  return rest > 0 ? [...first, `And ${plural(rest, 'more error')}.`] : first;
}

function describeTests(tests: Failure[]): string[] {
  if (tests.length === 0) return [];
  const described = tests.slice(0, MOST_DESCRIBED).map((test) => {
    const message = clip(test.message.replace(/\n\s*\n/g, '\n'), LONGEST_MESSAGE);
    return [heading(test), ...(message ? message.split('\n') : [])].join('\n    ');
  });
  const named = tests.slice(MOST_DESCRIBED, MOST_NAMED).map(heading);
  if (tests.length > MOST_NAMED) named.push(`And ${tests.length - MOST_NAMED} more.`);
  return [`${plural(tests.length, 'test')} failed:`, ...described, ...(named.length > 0 ? [named.join('\n')] : [])];
}

function heading({ name, file, kind, frames }: Failure): string {
  const ends = [frames[0], frames.at(-1)].flatMap((frame) => (frame ? `${frame.path}:${frame.line}` : []));
  const place = [...new Set(ends)].join(', from ') || (file === name ? '' : file);
  return `✗ ${clip(name, LONGEST_NAME)}${kind === 'build' ? ' did not build or load' : ''}${place ? ` (${place})` : ''}`;
}

/** Each error that a compiler printed, once, in order. */
export function compilerErrors(text: string): string[] {
  return [...new Set(text.match(COMPILER_ERROR))];
}
