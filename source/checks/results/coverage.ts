// LCOV and Cobertura, which say what lines ran in the languages that the proof cannot parse.

import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { foldersAbove } from '../../text/paths.ts';
import { sections } from './test-results.ts';
import { reportsWritten, textOfReport } from './written-reports.ts';
import { descendantsOf, rootOf } from './xml.ts';

/** For each path from the project's folder, its executable lines and whether each ran. */
export type ReportedCoverage = Map<string, Map<number, boolean>>;

interface CoveredFile {
  path: string;
  /** The folders from which the report says that a relative path starts. */
  roots: string[];
  lines: [line: number, hits: number][];
}

const REPORT_NAME = /\.(info|lcov|xml)$|^(lcov|coverage)\.(dat|txt|out)$/i;

/** Merges the reports written in `cwd` from `since` on. A line ran if any of them says so. */
export function readCoverage(cwd: string, since: number): ReportedCoverage {
  const root = realpathSync(cwd);
  const coverage: ReportedCoverage = new Map();
  for (const report of reportsWritten(root, since, REPORT_NAME)) {
    const text = textOfReport(report);
    for (const file of /\.xml$/i.test(report) ? readCobertura(text) : readLcov(text)) {
      const path = findInProject(file, report, root);
      if (path === null) continue;
      const lines = coverage.get(path) ?? new Map<number, boolean>();
      for (const [line, hits] of file.lines) if (line > 0) lines.set(line, hits > 0 || lines.get(line) === true);
      coverage.set(path, lines);
    }
  }
  return coverage;
}

function readLcov(text: string): CoveredFile[] {
  return sections(text, /^SF:(.+)$/gm, /^end_of_record/m).map(({ heading: [path = ''], body }) => ({
    path,
    roots: [],
    lines: [...body.matchAll(/^DA:(\d+),([^,\s]+)/gm)].map(([, line, hits]) => [Number(line), Number(hits)]),
  }));
}

function readCobertura(text: string): CoveredFile[] {
  const start = text.search(/<coverage[\s>]/);
  const report = start < 0 ? null : rootOf(text.slice(start));
  if (!report) return [];
  const roots = descendantsOf(report, 'source').map((source) => source.text.trim());
  return descendantsOf(report, 'class').flatMap((element) => {
    const { filename: path } = element.attributes;
    const lines = descendantsOf(element, 'line').map(({ attributes }) => attributes);
    return path ? { path, roots, lines: lines.map(({ number, hits }) => [Number(number), Number(hits)]) } : [];
  });
}

/** A relative path starts where the tool ran, which is taken for the nearest folder above the report that has the file. */
function findInProject({ path, roots }: CoveredFile, report: string, root: string): string | null {
  const above = foldersAbove(report).filter((folder) => folder.length >= root.length);
  const found = [...roots, '.']
    .flatMap((start) => above.map((folder) => resolve(folder, start, path)))
    .find((file) => existsSync(file));
  const fromRoot = found && relative(root, realpathSync(found));
  return fromRoot && !fromRoot.startsWith('../') ? fromRoot : null;
}
