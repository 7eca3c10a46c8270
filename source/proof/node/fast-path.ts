// The fast path of Vitest, Jest, Mocha and node:test. The files in runtime/ try the breaks inside the control.

import { cpSync, existsSync, lstatSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { ASSERTION, failureFrom } from '../../checks/results/javascript.ts';
import { located } from '../../checks/results/read-results.ts';
import { runsTests } from '../../model/gates.ts';
import { groupBy } from '../../model/group-by.ts';
import { packageFile } from '../../package-files.ts';
import type { BreakResult, BreakTrial, FastPath } from '../fast-paths.ts';
import { javascript } from '../languages/javascript.ts';
import { judgeIn } from '../run-tests.ts';
import { TRACE_FOLDER } from '../trace.ts';

const NAME = 'node';
const NOT_READ_BY_TESTS = /^(node_modules|\.git|coverage|\.nyc_output|\.turbo|\.venv|target)$/;
const MAY_BE_EXPECTED = /snap|golden|expected|\.(test|spec)\.\w+$/i;
/** The clock of the file system lags ours. */
const LAG_MS = 10;

/** What one unit of tests made of one break. `killed` is a hang that took its process along. */
const entrySchema = z.object({
  unit: z.string(),
  id: z.number(),
  outcome: z.enum(['undecided', 'trying', 'passed', 'failed', 'hung', 'killed']),
  failures: z.array(z.object({ name: z.string(), file: z.string().nullable(), error: z.string() })).default([]),
  /** The tests after the last failure were skipped. */
  isCut: z.boolean().default(false),
});
type Entry = z.infer<typeof entrySchema>;

export const nodeFastPath: FastPath = {
  name: NAME,
  join(trial) {
    const paths = new Set(trial.files.flatMap(({ path, code }) => (code.language === javascript ? path : [])));
    const breaks = trial.breaks.flatMap(({ id, path }) => (paths.has(path) ? id : []));
    if (breaks.length === 0) return null;
    const runtime = join(realpathSync(trial.folder), NAME);
    cpSync(packageFile('source/proof/node/runtime'), runtime, { recursive: true });
    // The control must also end within the gates' own limits.
    const spare = Math.min(...trial.gates.map((gate) => gate.timeout_seconds)) / 2 - trial.usualSeconds;
    const until = Date.now() + 1000 * (trial.usualSeconds + Math.min(trial.seconds, spare));
    const plan = { breaks, until, seconds: trial.seconds, assertion: ASSERTION.source };
    writeFileSync(join(runtime, 'plan'), JSON.stringify(plan));
    const flag = ` --require ${JSON.stringify(join(runtime, 'enter.cjs'))}`;

    return {
      adjust: ({ run, env }, gate) => ({
        run,
        env: runsTests(gate) ? { ...env, NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''}${flag}` } : env,
      }),
      async finish({ hits }) {
        const results = resultsOf(readJournal(runtime), trial, runtime);
        // A test in another process may yet fail by an assertion.
        const isOpen = (id: number) => hits.watchers.get(id)?.has('');
        return new Map([...results].filter(([id, { outcome }]) => outcome !== 'crash' || !isOpen(id)));
      },
      salvage() {
        const entries = readJournal(runtime);
        const [killed, trying] = [having(entries, 'killed'), having(entries, 'trying')];
        const culprits = killed.length === 0 && trying.length === 1 ? trying : killed;
        const noticed = [...resultsOf(entries, trial, runtime)].filter(([, { outcome }]) => outcome === 'assertion');
        const crashes = culprits.map(({ id }): [number, BreakResult] => [id, { outcome: 'crash' }]);
        return new Map(culprits.length > 0 ? [...crashes, ...noticed] : []);
      },
    };
  },
};

function having(entries: Entry[], wanted: Entry['outcome']): Entry[] {
  return entries.filter(({ outcome }) => outcome === wanted);
}

function linesOf(file: string): string[] {
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
}

/** The last entry of each unit for each break. */
function readJournal(runtime: string): Entry[] {
  try {
    const entries = linesOf(join(runtime, 'journal')).map((line) => entrySchema.parse(JSON.parse(line)));
    return [...new Map(entries.map((entry) => [`${entry.unit} ${entry.id}`, entry])).values()];
  } catch {
    // The tests can write here, and one entry that is lost could make a break look unnoticed.
    return [];
  }
}

function resultsOf(entries: Entry[], { directory }: BreakTrial, runtime: string): Map<number, BreakResult> {
  const results = new Map<number, BreakResult>();
  if (entries.length === 0) return results;
  // A replay finds the files that earlier ones wrote, where a run of its own would not.
  const times = linesOf(join(runtime, 'times')).map(Number);
  const leftovers = [...filesWritten(directory, '', Math.min(...times) - LAG_MS, Math.max(...times) + 1)];
  if (leftovers.some((path) => MAY_BE_EXPECTED.test(path))) return results;

  const [root, judge] = [realpathSync(directory), judgeIn(directory)];
  const failuresOf = ({ failures }: Entry) => {
    const read = failures.map(({ name, file, error }) => failureFrom(name, file, error));
    return located({ passed: 0, failures: read }, root, root)?.failures.map(judge) ?? [];
  };
  for (const [id, units] of groupBy(entries, ({ id }) => id)) {
    const failures = having(units, 'failed').flatMap(failuresOf);
    const isOpen = units.some(({ outcome, isCut }) => isCut || outcome === 'undecided' || outcome === 'trying');
    if (units.some(({ outcome }) => outcome === 'hung' || outcome === 'killed')) results.set(id, { outcome: 'crash' });
    else if (failures.some(({ kind }) => kind === 'assertion')) results.set(id, { outcome: 'assertion', failures });
    else if (isOpen) continue;
    else if (having(units, 'failed').length > 0) results.set(id, { outcome: 'crash', failures });
    else if (leftovers.length === 0) results.set(id, { outcome: 'unnoticed' });
  }
  return results;
}

function* filesWritten(root: string, folder: string, from: number, to: number): Generator<string> {
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.name === TRACE_FOLDER || NOT_READ_BY_TESTS.test(entry.name)) continue;
    if (entry.isDirectory()) yield* filesWritten(root, path, from, to);
    else {
      const { ctimeMs } = lstatSync(join(root, path));
      if (from <= ctimeMs && ctimeMs <= to) yield path;
    }
  }
}
