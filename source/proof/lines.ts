import type { ReportedCoverage } from '../checks/results/coverage.ts';
import type { FileLines } from '../model/proof.ts';
import type { FilePlan } from './plan.ts';
import type { Hits } from './trace.ts';

/** What the tests ran of a change. */
export interface Reach {
  /** Null if no file was traced. */
  lines: FileLines[] | null;
  /** The added or changed functions that no test enters. */
  notEntered: { path: string; line: number }[];
}

/** The changed lines of a file that has no probes, by the coverage files that the gates wrote. */
export function reportedLines(path: string, changed: Set<number>, reports: ReportedCoverage[]): FileLines {
  const files = reports.flatMap((report) => report.get(path) ?? []);
  const executable = [...changed].filter((line) => files.some((file) => file.has(line)));
  const hasRun = (line: number) => files.some((file) => file.get(line));
  return { path, run: executable.filter(hasRun), notRun: executable.filter((line) => !hasRun(line)) };
}

/** A line has run if any statement on it has, which is how coverage tools count. */
export function reachOf(traced: FilePlan[], { watchers }: Hits, reported: FileLines[]): Reach {
  const files = traced.map(({ path, probes }) => {
    const statements = probes.filter(({ kind }) => kind === 'statement');
    const missed = probes.filter(({ kind, id }) => kind === 'function' && !watchers.has(id));
    const run = new Set(statements.filter(({ id }) => watchers.has(id)).map(({ line }) => line));
    const all = [...new Set(statements.map(({ line }) => line))].sort((one, other) => one - other);
    return {
      lines: { path, run: all.filter((line) => run.has(line)), notRun: all.filter((line) => !run.has(line)) },
      notEntered: missed.map(({ line }) => ({ path, line })),
    };
  });
  return {
    lines: traced.length + reported.length > 0 ? [...files.map(({ lines }) => lines), ...reported] : null,
    notEntered: files.flatMap(({ notEntered }) => notEntered),
  };
}
