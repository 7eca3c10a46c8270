export interface SourceLine {
  path: string;
  line: number;
}

export interface Failure {
  /** With its suites in front. For a file or package that did not build or load, that file or package. */
  name: string;
  file: string | null;
  kind: 'assertion' | 'crash' | 'build';
  message: string;
  /** The stack, innermost first. */
  frames: SourceLine[];
  /** The runner was set to skip the tests that follow a failure. */
  endsRun?: boolean;
}

/** What one runner reported. Skipped tests count for nothing. */
export interface TestResults {
  /** For Go, which lists no passing test unless asked, the packages. */
  passed: number;
  failures: Failure[];
}

/** Null if the text is not that runner's. */
export type Reader = (text: string) => TestResults | null;

export function combine(all: (TestResults | null)[]): TestResults | null {
  const read = all.filter((results) => results !== null);
  if (read.length === 0) return null;
  return { passed: sum(read.map(({ passed }) => passed)), failures: read.flatMap(({ failures }) => failures) };
}

function sum(counts: number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}

/** Adds up the first group of each match. */
export function countIn(text: string, pattern: RegExp): number {
  return sum([...text.matchAll(pattern)].map(([, count]) => Number(count ?? 0)));
}

/** Each match of a heading, with the text from there to the next one or to `end`. */
export function sections(text: string, heading: RegExp, end?: RegExp): { heading: string[]; body: string }[] {
  const matches = [...text.matchAll(heading)];
  return matches.map((match, position) => {
    const rest = text.slice(match.index + match[0].length, matches[position + 1]?.index);
    return { heading: match.slice(1), body: rest.slice(0, end?.exec(rest)?.index) };
  });
}

/** Takes off the indent that all lines share, and the blank lines at both ends. */
export function dedent(text: string): string {
  const indent = (text.match(/^[ \t]*(?=\S)/gm) ?? []).reduce((least, { length }) => Math.min(least, length), Infinity);
  const lines = text.split('\n').map((line) => line.slice(indent).trimEnd());
  return lines.join('\n').replace(/^\n+/, '').trimEnd();
}

/** The groups of each match are a path and a line. */
export function placesIn(text: string, pattern: RegExp): SourceLine[] {
  return [...text.matchAll(pattern)].map(([, path = '', line]) => ({ path, line: Number(line) }));
}
