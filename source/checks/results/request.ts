// Asks the test runners that a gate may start for their reports, through the environment.

import { copyFileSync, existsSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { packageFile } from '../../package-files.ts';
import type { Launcher } from '../../processes/launcher.ts';
import type { Environment } from '../../processes/supervisor.ts';

const PYTEST_SETTINGS = ['pytest.ini', '.pytest.ini', 'pytest.toml', 'pyproject.toml', 'setup.cfg', 'tox.ini'];

/** The tests that matter. A runner that cannot be narrowed runs them all. */
export interface Focus {
  /** Absolute. Either list narrows nothing if it is empty. */
  files: string[];
  /** The names of test functions in Python, Go and Rust. */
  names: string[];
}

/** For the proof's runs, whose logs nobody reads: they skip linters, go on past failures, and may be narrowed. */
export interface Measuring {
  focus: Focus | null;
}

interface ResultsWanted {
  /** Where the reports arrive. The caller removes it. */
  folder: string;
  run: string;
  env: Environment;
}

export function requestReports(
  run: string,
  { cwd, env: inherited, temporary }: Launcher,
  measuring?: Measuring,
): ResultsWanted {
  const folder = realpathSync(mkdtempSync(join(temporary, 'harness-reports-')));
  const probe = join(folder, 'probe.cjs');
  copyFileSync(packageFile('source/checks/results/probe.cjs'), probe);
  const { files = [], names = [] } = measuring?.focus ?? {};
  writeFileSync(
    join(folder, 'request'),
    JSON.stringify({ isMeasuring: !!measuring, files: files.length > 0 ? files : null }),
  );

  // Under this variable, which is set if a test of node:test started us, `node --test` runs nothing.
  const { NODE_TEST_CONTEXT, ...env } = inherited;
  const add = (name: string, flags: string) => {
    env[name] = `${env[name] ?? ''} ${flags}`;
  };
  add('NODE_OPTIONS', `--require ${JSON.stringify(probe)}`);
  // Without the output, a failed `assert` looks like any other abort.
  env.CTEST_OUTPUT_ON_FAILURE ??= '1';
  const settingFiles = PYTEST_SETTINGS.map((name) => join(cwd, name)).filter((file) => existsSync(file));
  const pytestSettings = [run, env.PYTEST_ADDOPTS, ...settingFiles.map((file) => readFileSync(file, 'utf8'))].join(
    '\n',
  );
  // pytest expands $PWD, so that each package of a workspace has a report of its own.
  if (!/junit-?xml/.test(pytestSettings))
    add('PYTEST_ADDOPTS', `${quote([`--junitxml=${folder}/$PWD/pytest.xml`])} -o junit_family=xunit1`);
  if (!measuring) return { folder, run: forCargo(run, []), env };

  add('PYTEST_ADDOPTS', '--continue-on-collection-errors --maxfail=0');
  if (names.length > 0 && !/[\s'"]-k/.test(pytestSettings)) add('PYTEST_ADDOPTS', `-k '${names.join(' or ')}'`);
  add('GOFLAGS', names.length > 0 ? `-vet=off -run=${names.join('|')}` : '-vet=off');
  return { folder, run: forCargo(run, names), env: { ...env, PYTHONDONTWRITEBYTECODE: '1' } };
}

/** Cargo takes neither of these from the environment. */
function forCargo(run: string, names: string[]): string {
  const isPlain = /^cargo test( --(workspace|all|all-features|all-targets|locked|offline|quiet)| -q)*$/.test(run);
  const narrowed = isPlain && names.length > 0 ? `${run} -- ${names.join(' ')}` : run;
  return /--(no-fail-fast|fail-fast|max-fail)/.test(run)
    ? narrowed
    : narrowed.replace(/\bcargo (test|nextest run)\b/g, '$& --no-fail-fast');
}
