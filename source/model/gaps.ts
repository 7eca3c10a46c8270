// What the proof found wanting, place by place. Lucy, Peter, the desk and `prove` all get this one list.
// `status` loads it, so it imports only types.

import type { Break, FileLines, Omission, Proof } from './proof.ts';

export interface Gap {
  kind: 'not_run' | 'unnoticed_break' | 'not_measured';
  path: string;
  /** The first line and the last. */
  line: number;
  last: number;
  text: string;
}

/** Braces, comments and blank lines lie between the lines that can be executed. */
const NOT_RUN_REACH = 8;
const BREAKS_NAMED = 4;

const count = (number: number, noun: string) => `${number} ${noun}${number === 1 ? '' : 's'}`;

function describeBreak({ from, to }: Break): string {
  return to === '' ? `\`${from}\` was removed` : `\`${from}\` became \`${to}\``;
}

export function totalLines(lines: FileLines[]): { changed: number; run: number } {
  const run = lines.flatMap((file) => file.run).length;
  return { changed: run + lines.flatMap((file) => file.notRun).length, run };
}

/** Such as "41 of 44 lines"; null if none was measured. */
export function shareOfLines({ lines }: Proof): string | null {
  const { changed, run } = totalLines(lines ?? []);
  return changed > 0 ? `${run} of ${count(changed, 'line')}` : null;
}

/** Whether the project or the machine keeps every change from being measured, whatever its tests are. */
export function isUnmeasurable({ noAnswer }: Proof): boolean {
  return noAnswer !== null && noAnswer !== 'out_of_time';
}

/** Worst first. Past `most` of a kind, one more counts the rest. */
export function gapsOf(proof: Proof, most = Infinity): Gap[] {
  return [(proof.lines ?? []).flatMap(notRunIn), unnoticedIn(proof), notMeasuredIn(proof)].flatMap((sized) => {
    const gaps = sized
      .sort((one, other) => other.size - one.size || byPlace(one, other))
      .map(({ size, ...gap }) => gap);
    const [next, ...others] = gaps.slice(most);
    if (!next || others.length === 0) return gaps;
    return [...gaps.slice(0, most), { ...next, text: `${next.text} ${describeRest(others)}` }];
  });
}

type SizedGap = Gap & { size: number };
type Place = Pick<Gap, 'path' | 'line'>;

const byPlace = (one: Place, other: Place) => one.path.localeCompare(other.path) || one.line - other.line;

function describeRest(gaps: Gap[]): string {
  const files = count(new Set(gaps.map(({ path }) => path)).size, 'file');
  return `This list leaves out ${count(gaps.length, 'more place')} like it, in ${files}.`;
}

function inRuns<T>(items: T[], areNeighbours: (one: T, next: T) => boolean): { first: T; last: T; all: T[] }[] {
  const runs: { first: T; last: T; all: T[] }[] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && areNeighbours(run.last, item)) {
      run.last = item;
      run.all.push(item);
    } else runs.push({ first: item, last: item, all: [item] });
  }
  return runs;
}

function notRunIn({ path, run, notRun }: FileLines): SizedGap[] {
  const ran = new Set(run);
  const areNeighbours = (one: number, next: number) =>
    ran.size === 0 ||
    (next - one <= NOT_RUN_REACH &&
      !Array.from({ length: next - one }, (_, step) => one + step).some((n) => ran.has(n)));
  return inRuns(notRun, areNeighbours).map(({ first, last, all }) => {
    const lines = first === last ? `line ${first}` : `${all.length} changed lines, from ${first} to ${last}`;
    return { kind: 'not_run', path, line: first, last, size: all.length, text: `No test runs ${lines}.` };
  });
}

function unnoticedIn({ unnoticedBreaks }: Proof): SizedGap[] {
  const areNeighbours = (one: Break, next: Break) => one.path === next.path && next.line - one.line <= 1;
  return inRuns(unnoticedBreaks.toSorted(byPlace), areNeighbours).map(({ first, last, all }) => {
    const where = (made: Break) => (first.line === last.line ? '' : ` in line ${made.line}`);
    const named = all.slice(0, BREAKS_NAMED).map((made) => `when ${describeBreak(made)}${where(made)}`);
    const more =
      all.length > BREAKS_NAMED ? [`${count(all.length - BREAKS_NAMED, 'more break')}${upTo(first, last)}`] : [];
    const text = `No test's assertion noticed ${[...named, ...more].join(', or ')}.`;
    return { kind: 'unnoticed_break', path: first.path, line: first.line, last: last.line, size: all.length, text };
  });
}

const upTo = (first: Break, last: Break) => (first.line === last.line ? '' : ` up to line ${last.line}`);

const OMISSIONS: Record<Omission['why'], (breaks: string) => string> = {
  language: () => 'The proof cannot measure this kind of file.',
  lines: () => 'The proof could not tell which of its lines the tests run.',
  out_of_time: (breaks) => `The time ran out with ${breaks} untried here. Raise proof.seconds.`,
  not_compiled: (breaks) => `${breaks} here did not compile.`,
  too_many: (breaks) => `The change is so large that ${breaks} here went untried.`,
};

function notMeasuredIn(proof: Proof): SizedGap[] {
  // A few breaks fail to compile in any typed language, and the count of skipped breaks says so.
  const areMostUnbuilt = skippedFor(proof, 'not_compiled') > proof.breaks.tried;
  const listed = proof.omissions.filter(
    ({ why }) => (why !== 'not_compiled' || areMostUnbuilt) && (why !== 'lines' || !isUnmeasurable(proof)),
  );
  return inRuns(listed.sort(byPlace), (one, next) => one.path === next.path).map(({ first: { path, line }, all }) => {
    const text = all.map(({ why, breaks }) => OMISSIONS[why](count(breaks, 'break'))).join(' ');
    const size = all.reduce((total, { breaks }) => total + breaks, 0);
    return { kind: 'not_measured', path, line, last: line, size, text };
  });
}

function skippedFor({ omissions }: Proof, cause: Omission['why']): number {
  return omissions.reduce((total, { why, breaks }) => total + (why === cause ? breaks : 0), 0);
}

const SKIPS = { not_compiled: 'did not compile', out_of_time: 'ran out of time', too_many: 'over the limit' } as const;

/** A sentence that counts the breaks which were made and not tried; null if there were none. */
export function describeSkipped(proof: Proof): string | null {
  const { skipped } = proof.breaks;
  const causes = (['not_compiled', 'out_of_time', 'too_many'] as const)
    .filter((why) => skippedFor(proof, why) > 0)
    .map((why) => `${skippedFor(proof, why)} ${SKIPS[why]}`);
  if (skipped === 0) return null;
  return `${count(skipped, 'break')} ${skipped === 1 ? 'was' : 'were'} skipped${causes.length > 0 ? `: ${causes.join(', ')}` : ''}.`;
}

/** Wherever the grade's reason stands, so does the share of lines. */
export function reasonWithLines(proof: Proof): string {
  const share = shareOfLines(proof);
  return share === null ? proof.reason : `${proof.reason} The tests run ${share}.`;
}

export type LineMark = 'run' | 'not_run' | 'unnoticed_break';

/** None of these depends on a colour. */
export const MARK_SIGNS: Record<LineMark, string> = { run: '✓', not_run: '✗', unnoticed_break: '!' };

export const MARK_MEANINGS: Record<LineMark, string> = {
  run: 'a test runs it',
  not_run: 'no test does',
  unnoticed_break: 'a break went unnoticed',
};

/** By path, and then by line. */
export function marksOf({ lines, unnoticedBreaks }: Proof): Map<string, Map<number, LineMark>> {
  const marks = new Map<string, Map<number, LineMark>>();
  const mark = (path: string, line: number, how: LineMark) =>
    marks.set(path, (marks.get(path) ?? new Map<number, LineMark>()).set(line, how));
  for (const { path, run, notRun } of lines ?? []) {
    for (const line of run) mark(path, line, 'run');
    for (const line of notRun) mark(path, line, 'not_run');
  }
  for (const { path, line } of unnoticedBreaks) mark(path, line, 'unnoticed_break');
  return marks;
}
