// The fast path of compiled languages. The control notes how each test binary was started and what it reached.
// Each break then costs only another start of the binaries that reached it.

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Failure } from '../checks/results/test-results.ts';
import { quoteWord } from '../checks/scripts/shell.ts';
import type { Environment } from '../processes/supervisor.ts';
import { plural } from '../text/quantities.ts';
import type { BreakResult, BreakTrial, FastPath } from './fast-paths.ts';
import { type AdjustGate, judgeIn } from './run-tests.ts';
import { type Ended, type Shell, withShell } from './shell.ts';
import { readHits, TRACE_FOLDER, withBreakOn } from './trace.ts';

/** How a toolchain's test binaries are caught, started again and read. */
export interface TestBinaries {
  name: string;
  /** Has the toolchain start each test binary as `recorder BINARY ARGS…`. Null if the project is not for it. */
  through(recorder: string, trial: BreakTrial): AdjustGate | null;
  /** A pattern of the shell for the paths of test binaries. The recorder only passes other programs on. */
  pattern: string;
  /** Whether the toolchain deletes a binary after its run, so that a copy must be kept. */
  isTemporary: boolean;
  /** The arguments for another start. `seconds` is how long the binary takes, or 0 before that is known. */
  argsAgain?(args: string[], seconds: number): string[];
  /** Reads the failures of a binary that failed, from all that it printed. */
  failuresIn(output: string, binary: string): Failure[];
}

interface Binary {
  /** The folder in which the recorder described it. */
  record: string;
  cwd: string;
  path: string;
  args: string[];
  reached: Set<number>;
  /** The time of a start with nothing broken. Null if that failed, so that no answer of this binary can be believed. */
  seconds?: number | null;
  /**
   * The breaks that this start reached. It misses what only the gate sets up, such as a program that a script builds
   * for the tests.
   */
  reachedAgain?: Set<number>;
  /** The breaks that it has failed on since it last passed. */
  failedOn: number[];
}

/** Runs use these for their own ends, so a write there is no state that one test run leaves to the next. */
const NOT_STATE = ['.git', TRACE_FOLDER, 'node_modules', 'target'];

export function fastPathOf(toolchain: TestBinaries): FastPath {
  return {
    name: toolchain.name,
    join(trial) {
      const home = join(trial.folder, toolchain.name);
      const recorder = join(home, `harness-record-${toolchain.name}`);
      const through = toolchain.through(recorder, trial);
      if (!through) return null;
      mkdirSync(home, { recursive: true });
      writeFileSync(recorder, recorderScript(toolchain, trial.folder), { mode: 0o755 });
      let given: Environment = {};
      return {
        adjust(command, gate) {
          given = command.env;
          return through(command, gate);
        },
        finish: ({ hits, deadline }) =>
          new Replay(toolchain, trial, { given, limit: hits.limit, deadline }).tryBreaks(readRecords(home)),
      };
    },
  };
}

/** A binary that a test starts is part of that test. One that leaves no record keeps a watcher that never answers. */
function recorderScript({ name, pattern, isTemporary }: TestBinaries, folder: string): string {
  return `#!/bin/sh
case $1 in ${pattern}) ;; *) exec "$@" ;; esac
[ -z "$HARNESS_WATCHER" ] || exec "$@"
folder=${quoteWord(folder)}
record=$(command -p mktemp -d "$folder/${name}/XXXXXX") || exec "$@"
watcher=${name}.\${record##*/}
HARNESS_WATCHER=$watcher "$@"
status=$?
binary=$1
shift
if [ -f "$folder/hits-$watcher" ]; then
  ${isTemporary ? `{ command -p ln "$binary" "$record" || command -p cp "$binary" "$record"; } 2>/dev/null && binary=$record/\${binary##*/}` : ''}
  export -p >"$record/env" && printf '%s\\0' "$PWD" "$binary" "$@" >"$record/command" &&
    command -p mv "$folder/hits-$watcher" "$record/hits" && command -p cat "$record/hits" >>"$folder/hits-${name}"
fi
exit $status
`;
}

function readRecords(home: string): Binary[] {
  const records = existsSync(home) ? readdirSync(home).map((name) => join(home, name)) : [];
  return records
    .filter((record) => existsSync(join(record, 'hits')))
    .map((record) => {
      const [cwd = '', path = '', ...args] = readFileSync(join(record, 'command'), 'utf8').split('\0').slice(0, -1);
      return { record, cwd, path, args, reached: new Set(readHits(record).watchers.keys()), failedOn: [] };
    });
}

class Replay {
  readonly #results = new Map<number, BreakResult>();
  readonly #judge: ReturnType<typeof judgeIn>;

  constructor(
    private readonly toolchain: TestBinaries,
    private readonly trial: BreakTrial,
    /** `given` is the environment that the control's gates started with. */
    private readonly control: { given: Environment; limit: number; deadline: number },
  ) {
    this.#judge = judgeIn(trial.directory);
  }

  async tryBreaks(binaries: Binary[]): Promise<Map<number, BreakResult>> {
    const { trial } = this;
    const ids = trial.breaks.map(({ id }) => id).filter((id) => binaries.some(({ reached }) => reached.has(id)));
    if (ids.length === 0) return this.#results;
    trial.onProgress(`Trying ${plural(ids.length, 'break')} in one build`);
    await withShell(trial, NOT_STATE, async (shell) => {
      for (const id of ids) {
        if (this.#secondsLeft <= 0) break;
        const reaching = binaries.filter(({ reached }) => reached.has(id));
        this.#results.set(id, await this.#tryBreak(shell, id, reaching));
      }
      // A break may have left something behind that no file shows, such as a server, and failed the later ones.
      for (const binary of binaries.filter(({ failedOn }) => failedOn.length > 1))
        if ((await this.#start(shell, binary, patienceFor(binary))).status !== 0)
          for (const id of binary.failedOn) this.#results.delete(id);
    });
    return this.#results;
  }

  get #secondsLeft(): number {
    return (this.control.deadline - performance.now()) / 1000;
  }

  /** An assertion settles it. After a crash, another binary may still have one. */
  async #tryBreak(shell: Shell, id: number, binaries: Binary[]): Promise<BreakResult> {
    const results: BreakResult[] = [];
    for (const binary of binaries.toSorted((one, other) => (one.seconds ?? 0) - (other.seconds ?? 0))) {
      const result = await this.#tryIn(shell, id, binary);
      if (result.outcome === 'assertion') return result;
      results.push(result);
    }
    const having = (wanted: BreakResult['outcome']) => results.find(({ outcome }) => outcome === wanted);
    return having('undecided') ?? having('crash') ?? { outcome: 'unnoticed' };
  }

  async #tryIn(shell: Shell, id: number, binary: Binary): Promise<BreakResult> {
    if (binary.seconds === undefined) await this.#startUnbroken(shell, binary);
    const [patience, left] = [patienceFor(binary), this.#secondsLeft];
    if (binary.seconds === null || !binary.reachedAgain?.has(id) || left <= 0) return { outcome: 'undecided' };
    const { result, wasEndless } = await withBreakOn(this.trial.folder, id, this.control.limit, () =>
      this.#start(shell, binary, Math.min(patience, left)),
    );
    const { status, output } = result;
    if (status === 'lost' || (status === 'timed_out' && left < patience)) return { outcome: 'undecided' };
    binary.failedOn = status === 0 ? [] : [...binary.failedOn, id];
    if (wasEndless || typeof status === 'string') return { outcome: 'crash' };
    if (status === 0) return { outcome: 'unnoticed' };
    const failures = this.toolchain.failuresIn(output, binary.path).map(this.#judge);
    return { outcome: failures.some(({ kind }) => kind === 'assertion') ? 'assertion' : 'crash', failures };
  }

  async #startUnbroken(shell: Shell, binary: Binary): Promise<void> {
    const watcher = `${this.toolchain.name}.${basename(binary.record)}.again`;
    const limit = Math.min(this.#secondsLeft, 5 + 3 * this.trial.usualSeconds);
    const { status, seconds } = await this.#start(shell, binary, limit, watcher);
    const { watchers } = readHits(this.trial.folder);
    binary.seconds = status === 0 ? seconds : null;
    binary.reachedAgain = new Set([...binary.reached].filter((id) => watchers.get(id)?.has(watcher)));
  }

  #start(shell: Shell, { record, cwd, path, args, seconds }: Binary, limit: number, watcher = 'again'): Promise<Ended> {
    const again = this.toolchain.argsAgain?.(args, seconds ?? 0) ?? args;
    return shell.run(limit, (env) => {
      // Each sandbox has its own temporary folder and ports, and the control's NODE_OPTIONS named a file that is gone.
      const fresh = Object.entries(env).filter(([name, value]) => value !== this.control.given[name]);
      const own = Object.entries({ NODE_OPTIONS: env.NODE_OPTIONS ?? '', HARNESS_WATCHER: watcher });
      const settings = [...fresh, ...own].map((pair) => quoteWord(pair.join('=')));
      const command = [path, ...again].map(quoteWord).join(' ');
      return `. ${quoteWord(join(record, 'env'))} && export ${settings.join(' ')} && cd ${quoteWord(cwd)} && exec ${command}`;
    });
  }
}

/** After so many seconds, a binary counts as hanging. */
function patienceFor({ seconds }: Binary): number {
  return 3 + 4 * (seconds ?? 0);
}
