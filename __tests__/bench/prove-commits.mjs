// Runs `harness prove` on a repository's latest commits that change source and add to tests, and on a hollow twin of
// each. It runs that repository's code, some of it broken and with no sandbox. See docs/proof.md.
//
//   node __tests__/bench/prove-commits.mjs REPOSITORY [OPTIONS] >> results.jsonl
//   node __tests__/bench/prove-commits.mjs --sum results.jsonl
//
//   --commits 10 --from HEAD     How many commits to measure, and where to start
//   --skip PATTERN               Passes over subjects that match, by default refactorings, releases, lint and the like
//   --gate COMMAND               The tests, in place of the gates that are detected
//   --no-twins                   Leaves the twins out
//   --replay N                   Replays each unnoticed break, and N noticed ones of each commit, as plain edits
//   --coverage COMMAND           Compares the lines with the LCOV, Cobertura or Go profile that this command writes
//   --coverage-file PATH         Where it writes that, by default coverage/lcov.info
//   --stryker FOLDER             Compares with the StrykerJS that is installed there, on the same changed lines
//   --stryker-settings JSON      Its settings, such as {"testRunner":"mocha"}. Install that runner and its plugin there too
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { hollowed, hollowedHelper } from './hollow-twin.mjs';
import { compareLines, compareWithStryker, replayBreaks } from './second-opinions.mjs';
import { CLI, median } from './support.mjs';

const CODE = /\.([cm]?[jt]sx?|py|go|rs)$/;
const TEST = /(^|\/)(tests?|__tests__)\/|[._](test|spec)\.\w+$|(^|\/)test_[^/]*$/;
const NOT_THE_LIBRARY =
  /(^|\/)(examples?|bench\w*|docs?|fuzz|scripts)\/|\.(config|bench|d)\.\w+$|(^|\/)(setup\.py|\.[^/]*)$/;
const NO_NEW_BEHAVIOUR =
  /^(chore|style|docs?|tests?|ci|build|perf|deps)\b|refactor|clean|lint|renam|releas|^v?\d+\.\d+|bump|upgrade|typo|revert|simplif|pre-commit|clippy|fmt\b|\bblack\b/;

const options = {
  commits: { type: 'string', default: '10' },
  from: { type: 'string', default: 'HEAD' },
  skip: { type: 'string', default: NO_NEW_BEHAVIOUR.source },
  gate: { type: 'string' },
  'no-twins': { type: 'boolean' },
  replay: { type: 'string' },
  coverage: { type: 'string' },
  'coverage-file': { type: 'string', default: 'coverage/lcov.info' },
  stryker: { type: 'string' },
  'stryker-settings': { type: 'string', default: '{"testRunner":"vitest"}' },
  sum: { type: 'string' },
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });
if (values.sum) sumUp(readFileSync(values.sum, 'utf8').trim().split('\n').map(JSON.parse));
else if (positionals.length === 1) measure(resolve(positionals[0]));
else throw new Error('Name one repository, or give --sum a file of results.');

function measure(repository) {
  const base = mkdtempSync(join(tmpdir(), 'harness-bench-'));
  const cwd = join(base, basename(repository));
  const git = (...args) => execFileSync('git', args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 });
  const reset = () => git('reset', '-q', '--hard') + git('clean', '-qfd');
  const clone = { cwd, git, reset, record: join(base, 'record.json') };
  try {
    mkdirSync(cwd);
    git('clone', '-q', '--shared', repository, '.');
    // A user's packages are real folders, which `prove` has to copy.
    const ignored = ['-C', repository, 'ls-files', '--others', '--directory'];
    for (const path of git(...ignored).match(/^(.*\/)?(node_modules|\.venv|vendor)(?=\/$)/gm) ?? []) {
      mkdirSync(join(cwd, path), { recursive: true });
      execFileSync('cp', ['-a', `${join(repository, path)}/.`, join(cwd, path)]);
      appendFileSync(join(cwd, '.git/info/exclude'), `/${path}\n`);
    }
    let [left, tries] = [Number(values.commits), 2 * Number(values.commits)];
    for (const commit of git('rev-list', '--no-merges', '--min-parents=1', values.from).trim().split('\n')) {
      if (left === 0 || tries === 0) break;
      const subject = git('log', '-1', '--format=%s', commit).trim();
      const files = !new RegExp(values.skip, 'i').test(subject) && filesAddedTo(git, commit);
      if (!files) continue;
      git('checkout', '-q', '-f', '--detach', commit);
      const measured = measureCommit(clone, files);
      tries--;
      if (isGraded(measured.real)) left--;
      console.log(
        JSON.stringify({ repository: basename(repository), commit: commit.slice(0, 10), subject, ...measured }),
      );
    }
  } finally {
    rmSync(base, { recursive: true, force: true });
  }
}

function isGraded(result) {
  return ['proven', 'unproven'].includes(result?.grade);
}

function measureCommit(clone, { tests, sources }) {
  const { found, command, ...real } = prove(clone);
  if (!isGraded(real)) return { real };
  const stryker = values.stryker && {
    folder: resolve(values.stryker),
    settings: JSON.parse(values['stryker-settings']),
  };
  return {
    real,
    stryker: stryker && compareWithStryker(clone, stryker, sources, found),
    replays: values.replay && replayBreaks(clone, command, found.breaks, Number(values.replay)),
    coverage: values.coverage && compareLines(clone, values.coverage, values['coverage-file'], found.lines ?? []),
    twin: values['no-twins'] ? null : proveTwin(clone, tests),
  };
}

function proveTwin(clone, tests) {
  const { cwd, git } = clone;
  const rewrite = (path, change) => writeFileSync(join(cwd, path), change(readFileSync(join(cwd, path), 'utf8')));
  for (const { path, added } of tests) rewrite(path, (text) => hollowed(path, text, added));
  if (git('diff', '--name-only') === '') return null;
  const isSupport = (path) => CODE.test(path) && TEST.test(path) && !/fixtures|testdata/.test(path);
  for (const path of git('ls-files', '-z').split('\0').filter(isSupport))
    if (!tests.some((test) => test.path === path)) rewrite(path, (text) => hollowedHelper(path, text));
  const { found, command, ...twin } = prove(clone);
  return twin;
}

/** The lines that the commit adds to tests and to source. Null if it adds to no test, or changes no source. */
function filesAddedTo(git, commit) {
  const changed = (filter) =>
    git('diff', '--name-only', '--no-renames', filter, `${commit}^`, commit)
      .split('\n')
      .filter((path) => CODE.test(path) && !NOT_THE_LIBRARY.test(path));
  if (changed('--diff-filter=AMD').every((path) => TEST.test(path))) return null;
  const files = changed('--diff-filter=AM').flatMap((path) => {
    const patch = git('diff', '-U0', '-w', `${commit}^`, commit, '--', path);
    const hunks = [...patch.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)];
    const added = hunks.flatMap(([, first, count = 1]) =>
      Array.from({ length: count }, (_, next) => Number(first) + next),
    );
    const isTest = TEST.test(path) || (path.endsWith('.rs') && /^\+\s*(#\[test\]|assert)/m.test(patch));
    return added.length > 0 ? { path, added, isTest } : [];
  });
  const tests = files.filter(({ isTest }) => isTest);
  return tests.length > 0 ? { tests, sources: files.filter(({ isTest }) => !isTest) } : null;
}

function prove({ cwd, record }) {
  const given = values.gate && {
    HARNESS__SETUP: 'true',
    HARNESS__GATES: JSON.stringify([{ name: 'test', run: values.gate }]),
  };
  rmSync(record, { force: true });
  const started = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, [CLI, 'prove', 'HEAD^', '--json'], {
    cwd,
    env: { ...process.env, ...given, HARNESS_PROOF_RECORD: record },
    encoding: 'utf8',
  });
  const waited = (performance.now() - started) / 1000;
  if (stdout === '') throw new Error(stderr);
  const { proof, gates, attention } = JSON.parse(stdout);
  if (!proof) return { grade: 'red', reason: gates.find(({ passed }) => !passed).output.slice(0, 400) };
  // The commit is older than the project's present test runner.
  if (proof.reason.startsWith('The gates ran no test')) return { grade: 'red', reason: proof.reason };
  const secondsOf = (some) => some.reduce((sum, { seconds }) => sum + seconds, 0);
  const testGates = gates.filter(({ name, run }) => /test/.test(name + run));
  const [testSeconds, ownSeconds] = [secondsOf(testGates), waited - secondsOf(gates)];
  return {
    ...proof,
    waited,
    testSeconds,
    ownSeconds,
    breaksRunAlone: [...stderr.matchAll(/Trying (\d+) breaks?, with one run/g)].reduce(
      (sum, [, n]) => sum + Number(n),
      0,
    ),
    cost: ownSeconds / testSeconds,
    notes: attention.map(({ kind, path, line, text }) => `${kind} ${path ?? ''}:${line ?? ''} ${text}`),
    command: testGates.map(({ run }) => `(${run})`).join(' && '),
    found: existsSync(record) ? JSON.parse(readFileSync(record, 'utf8')) : { lines: null, breaks: [] },
  };
}

function summaryOf(rows) {
  const share = (all, holds) => `${all.filter(holds).length} of ${all.length}`;
  const total = (all, count) => all.reduce((sum, one) => sum + count(one), 0);
  const middle = (all, of) => (all.length > 0 ? Number(median(all.map(of)).toFixed(2)) : null);
  const isProven = ({ grade }) => grade === 'proven';
  const reals = rows.map(({ real }) => real);
  const replays = rows.flatMap((row) => row.replays ?? []);
  const agreeing = (areUnnoticed) =>
    share(
      replays.filter(({ outcome }) => (outcome === 'unnoticed') === areUnnoticed),
      ({ agrees }) => agrees,
    );
  const covered = rows.flatMap(({ coverage }) => coverage ?? []);
  const raced = rows.filter(({ stryker }) => stryker?.mutants > 0);
  const surviving = total(raced, ({ stryker }) => stryker.survivingLines);
  return {
    'real proven': share(reals, isProven),
    'twins proven': share(rows.map(({ twin }) => twin).filter(isGraded), isProven),
    'seconds waited': middle(reals, ({ waited }) => waited),
    'runs: all but gates': middle(reals, ({ cost }) => cost),
    'runs: proof alone': middle(reals, ({ seconds, testSeconds }) => seconds / testSeconds),
    ...(replays.length > 0 && { 'unnoticed agree': agreeing(true), 'noticed agree': agreeing(false) }),
    ...(covered.length > 0 && {
      'lines agree': `${total(covered, ({ agree }) => agree)} of ${total(covered, ({ agree, differ }) => agree + differ.length)}`,
      'lines unlisted': total(covered, ({ unlisted }) => unlisted),
    }),
    ...(raced.length > 0 && {
      "of Stryker's time": middle(raced, ({ real, stryker }) => real.ownSeconds / stryker.seconds),
      'its lines named': `${surviving - total(raced, ({ stryker }) => stryker.missed.length)} of ${surviving}`,
    }),
  };
}

function sumUp(results) {
  const counted = results.filter(({ real }) => isGraded(real));
  const names = [...new Set(counted.map(({ repository }) => repository))];
  const rows = names.map((name) => [name, summaryOf(counted.filter(({ repository }) => repository === name))]);
  console.table(Object.fromEntries([...rows, ['all', summaryOf(counted)]]));
  const leftOut = (grade) => results.filter(({ real }) => real.grade === grade).length;
  console.log(
    `Times are medians. Left out: ${leftOut('red')} commits whose gate is red or runs no test, and ${leftOut('exempt')} that are exempt.`,
  );
  for (const { repository, commit, subject, real, twin, replays = [], coverage, stryker } of counted) {
    const remarks = [
      ...(real.grade === 'proven' ? [] : [`Unproven: ${real.reason}`]),
      ...(twin?.grade === 'proven' ? [`Twin proven: ${twin.reason}`] : []),
      ...replays.flatMap(({ agrees, outcome, path, line, from, to }) =>
        agrees ? [] : `Replay differs from "${outcome}": ${path}:${line} ${from} → ${to}`,
      ),
      ...(coverage?.differ ?? []).map((line) => `Coverage differs: ${line}`),
      ...(stryker?.failed ? ['Stryker gave no report.'] : []),
      ...(stryker?.missed ?? []).map((place) => `Only Stryker names ${place}`),
    ];
    if (remarks.length > 0) console.log([`${repository} ${commit} ${subject}`, ...remarks].join('\n  '));
  }
}
