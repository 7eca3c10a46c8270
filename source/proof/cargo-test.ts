// The fast path of `cargo test`, which starts each test binary through the target's runner. Since Rust 1.89 that holds
// for doctests too. What older ones reach is watched by no fast path, and so gets a run of its own.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { failureIn, readCargoTest } from '../checks/results/cargo.ts';
import { quoteWord } from '../checks/scripts/shell.ts';
import type { Environment } from '../processes/supervisor.ts';
import { foldersAbove, inHome } from '../text/paths.ts';
import { fastPathOf } from './test-binaries.ts';

const DOCTEST = 'rust_out';
const PROCESSOR = process.arch === 'arm64' ? 'AARCH64' : 'X86_64';
const RUNNER_VARIABLES = ['UNKNOWN_LINUX_GNU', 'UNKNOWN_LINUX_MUSL', 'APPLE_DARWIN'].map(
  (system) => `CARGO_TARGET_${PROCESSOR}_${system}_RUNNER`,
);

export const cargoTest = fastPathOf({
  name: 'cargo',
  // The programs of `cargo run` lie elsewhere. Their exit code is not all that a gate may check.
  pattern: `*/deps/*|*/${DOCTEST}`,
  isTemporary: false,

  through(recorder, { directory, breaks }) {
    const sources = breaks.filter(({ path }) => path.endsWith('.rs')).map(({ path }) => join(directory, path));
    if (sources.length === 0) return null;
    const runner = join(dirname(recorder), 'harness-run-cargo');
    mkdirSync(dirname(runner), { recursive: true });
    writeFileSync(runner, runnerScript(recorder), { mode: 0o755 });
    return ({ run, env }) => {
      if (hasOwnRunner(sources, env)) return { run, env };
      // Cargo splits a runner at its spaces.
      const PATH = [env.PATH ?? [], dirname(runner)].flat().join(delimiter);
      const runners = Object.fromEntries(RUNNER_VARIABLES.map((name) => [name, basename(runner)]));
      return { run, env: { ...env, ...runners, PATH } };
    };
  },

  failuresIn(output, binary) {
    const failures = readCargoTest(output)?.failures;
    // A doctest that is a program of its own only panics, and the place that it names is in no file of the project.
    return failures ?? (basename(binary) === DOCTEST ? [{ ...failureIn('doctest', output), frames: [] }] : []);
  },
});

/**
 * rustdoc deletes its binaries, so those that reach the change are kept. Behind a runner, it also leaves out the
 * variable that gives each of the merged doctests of edition 2024 a process of its own.
 */
function runnerScript(recorder: string): string {
  return `#!/bin/sh
recorder=${quoteWord(recorder)}
case $1 in */${DOCTEST}) ;; *) exec "$recorder" "$@" ;; esac
kept=$(command -p mktemp -d "\${recorder%/*}/doctest.XXXXXX") || exec "$@"
command -p ln "$1" "$kept" 2>/dev/null || command -p cp "$1" "$kept" || exec "$@"
shift
RUSTDOC_DOCTEST_BIN_PATH=$kept/${DOCTEST} "$recorder" "$kept/${DOCTEST}" "$@"
status=$?
command -p grep -qsF "$kept" "\${recorder%/*}"/*/command || command -p rm -r "$kept"
exit $status
`;
}

function hasOwnRunner(sources: string[], env: Environment): boolean {
  const folders = [...new Set(sources.flatMap(foldersAbove))].map((folder) => join(folder, '.cargo'));
  const settings = [...folders, env.CARGO_HOME ?? inHome(env, '.cargo')]
    .flatMap((folder) => ['config', 'config.toml'].map((name) => join(folder, name)))
    .filter(existsSync);
  return (
    RUNNER_VARIABLES.some((name) => env[name]) ||
    settings.some((file) => /^[^#\n]*\brunner"?\s*=/m.test(readFileSync(file, 'utf8')))
  );
}
