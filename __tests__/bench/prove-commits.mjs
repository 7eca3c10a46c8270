// Runs `harness prove` on a repository's latest commits that change source and add to tests, and on a hollow twin of
// each. It runs that repository's code. See docs/proof.md.
//
//   node __tests__/bench/prove-commits.mjs REPOSITORY [--commits 10] [--from HEAD] [--gate COMMAND] >> results.jsonl
//   node __tests__/bench/prove-commits.mjs --sum results.jsonl
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { hollowed } from './hollow-twin.mjs';
import { CLI, median } from './support.mjs';

const CODE = /\.([cm]?[jt]s|py|go|rs)$/;
const TEST = /(^|\/)(tests?|__tests__)\/|[._](test|spec)\.\w+$|(^|\/)test_[^/]*$/;
const NOT_THE_LIBRARY =
  /(^|\/)(examples?|bench\w*|docs?|fuzz|scripts)\/|\.(config|bench|d)\.\w+$|(^|\/)(setup\.py|\.[^/]*)$/;

const options = {
  commits: { type: 'string', default: '10' },
  from: { type: 'string', default: 'HEAD' },
  gate: { type: 'string' },
  sum: { type: 'string' },
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });
if (values.sum) sumUp(readFileSync(values.sum, 'utf8').trim().split('\n').map(JSON.parse));
else if (positionals.length === 1) measure(resolve(positionals[0]));
else throw new Error('Name one repository, or give --sum a file of results.');

function measure(repository) {
  const clone = mkdtempSync(join(tmpdir(), 'harness-bench-'));
  const git = (...args) => execFileSync('git', args, { cwd: clone, encoding: 'utf8', maxBuffer: 2 ** 28 });
  try {
    git('clone', '-q', '--shared', repository, '.');
    for (const name of ['node_modules', '.venv'].filter((one) => existsSync(join(repository, one)))) {
      symlinkSync(join(repository, name), join(clone, name));
      appendFileSync(join(clone, '.git/info/exclude'), `/${name}\n`);
    }
    let [left, tries] = [Number(values.commits), 2 * Number(values.commits)];
    for (const commit of git('rev-list', '--no-merges', '--min-parents=1', values.from).trim().split('\n')) {
      if (left === 0 || tries === 0) break;
      const tests = testsAddedTo(git, commit);
      if (!tests) continue;
      git('checkout', '-q', '-f', '--detach', commit);
      const real = prove(clone);
      tries--;
      const isCounted = ['proven', 'unproven'].includes(real.grade);
      if (isCounted) left--;
      for (const { path, added } of tests)
        writeFileSync(join(clone, path), hollowed(path, readFileSync(join(clone, path), 'utf8'), added));
      const twin = isCounted && git('diff', '--name-only') !== '' ? prove(clone) : null;
      const subject = git('log', '-1', '--format=%s').trim();
      console.log(
        JSON.stringify({ repository: basename(repository), commit: commit.slice(0, 10), subject, real, twin }),
      );
    }
  } finally {
    rmSync(clone, { recursive: true, force: true });
  }
}

/** The test files to which the commit adds lines. Null if there are none, or it changes no source. */
function testsAddedTo(git, commit) {
  const changed = (filter) =>
    git('diff', '--name-only', '--no-renames', filter, `${commit}^`, commit)
      .split('\n')
      .filter((path) => CODE.test(path) && !NOT_THE_LIBRARY.test(path));
  if (changed('--diff-filter=AMD').every((path) => TEST.test(path))) return null;
  const tests = changed('--diff-filter=AM').flatMap((path) => {
    const patch = git('diff', '-U0', '-w', `${commit}^`, commit, '--', path);
    const hunks = [...patch.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)];
    const added = hunks.flatMap(([, first, count = 1]) =>
      Array.from({ length: count }, (_, next) => Number(first) + next),
    );
    const isTest = TEST.test(path) || (path.endsWith('.rs') && /^\+\s*(#\[test\]|assert)/m.test(patch));
    return isTest && added.length > 0 ? { path, added } : [];
  });
  return tests.length > 0 ? tests : null;
}

function prove(cwd) {
  const given = values.gate && {
    HARNESS__SETUP: 'true',
    HARNESS__GATES: JSON.stringify([{ name: 'test', run: values.gate }]),
  };
  const { stdout, stderr } = spawnSync(process.execPath, [CLI, 'prove', 'HEAD^', '--json'], {
    cwd,
    env: { ...process.env, ...given },
    encoding: 'utf8',
  });
  if (stdout === '') throw new Error(stderr);
  const { proof, gates, attention } = JSON.parse(stdout);
  if (!proof) return { grade: 'red', reason: gates.find(({ passed }) => !passed).output.slice(0, 400) };
  // The commit is older than the project's present test runner.
  if (proof.reason.startsWith('The gates ran no test')) return { grade: 'red', reason: proof.reason };
  const testSeconds = gates
    .filter(({ name, run }) => /test/.test(name + run))
    .reduce((sum, { seconds }) => sum + seconds, 0);
  const notes = attention.map(({ kind, path, line, text }) => `${kind} ${path ?? ''}:${line ?? ''} ${text}`);
  return { ...proof, cost: proof.seconds / testSeconds, notes };
}

function sumUp(results) {
  const isGraded = (result) => ['proven', 'unproven'].includes(result?.grade);
  const counted = results.filter(({ real }) => isGraded(real));
  const share = (graded) => `${graded.filter(({ grade }) => grade === 'proven').length} of ${graded.length}`;
  const row = (rows) => ({
    'real proven': share(rows.map(({ real }) => real)),
    'twins proven': share(rows.map(({ twin }) => twin).filter(isGraded)),
    'median cost': Number(median(rows.map(({ real }) => real.cost)).toFixed(1)),
  });
  const names = [...new Set(counted.map(({ repository }) => repository))];
  const rows = names.map((name) => [name, row(counted.filter(({ repository }) => repository === name))]);
  console.table(Object.fromEntries([...rows, ['all', row(counted)]]));
  const leftOut = (grade) => results.filter(({ real }) => real.grade === grade).length;
  console.log(
    `Left out: ${leftOut('red')} commits whose gate is red or runs no test, and ${leftOut('exempt')} that are exempt.`,
  );
  for (const { repository, commit, subject, real, twin } of counted) {
    if (real.grade !== 'proven') console.log(`Unproven: ${repository} ${commit} ${subject}\n  ${real.reason}`);
    if (twin?.grade === 'proven') console.log(`Twin proven: ${repository} ${commit} ${subject}\n  ${twin.reason}`);
  }
}
