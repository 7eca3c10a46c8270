// A gate is any command, so its test runner cannot be given a flag. NODE_OPTIONS loads a copy of this file into each
// Node process instead, and in a test runner it asks for a report in the copy's folder. Elsewhere it does nothing.

const fs = require('node:fs');
const path = require('node:path');

const { isMeasuring, files } = JSON.parse(fs.readFileSync(path.join(__dirname, 'request'), 'utf8'));
const report = path.join(__dirname, `${process.pid}.json`);
const program = process.argv[1] && fs.existsSync(process.argv[1]) ? fs.realpathSync(process.argv[1]) : '';
const flags = process.argv.slice(2).join(' ');

/** Hides this file from the tests, which may look at their environment or start a runner of their own. */
function leave() {
  const options = (process.env.NODE_OPTIONS || '').replace(` --require ${JSON.stringify(__filename)}`, '');
  if (options === '') delete process.env.NODE_OPTIONS;
  else process.env.NODE_OPTIONS = options;
}

function configHas(names, pattern) {
  return fs.readdirSync('.').some((name) => names.test(name) && pattern.test(fs.readFileSync(name)));
}

function asPattern(file) {
  return file.replace(/[^\w/]/g, '\\$&');
}

function askJest() {
  leave();
  if (/--(json|outputFile|listTests|showConfig|version|help|init|clearCache)/.test(flags)) return;
  // With --json, Jest leaves its table of coverage out of the log.
  const showsCoverage =
    /--(collectC|c)overage/.test(flags) || configHas(/^(jest\.config\.|package\.json)/, /collectCoverage\b/);
  if (showsCoverage && !isMeasuring) return;
  process.argv.splice(2, 0, '--json', `--outputFile=${report}`);
  if (!files || /--runTestsByPath|--findRelatedTests/.test(flags)) return;
  process.argv.push('--passWithNoTests', ...files.map(asPattern));
}

function askVitest() {
  leave();
  if (/^(bench|list|init)\b|--(outputFile|reporter[= ]json|merge-?[rR]eports|version|help)/.test(flags)) return;
  if (!flags.includes('--reporter')) {
    // The flag would replace the config's reporters, whose files the rest of the gate may need.
    if (/(^| )(-c|--config)\b/.test(flags) || configHas(/^vite(st)?\..*[jt]s$/, /reporters/)) return;
    process.argv.push('--reporter=default');
  }
  process.argv.push('--reporter=json', `--outputFile.json=${report}`);
  if (files) process.argv.push(...files, ...(flags.includes('--passWithNoTests') ? [] : ['--passWithNoTests']));
}

/** Mocha takes only one reporter, so this listens beside the user's and writes what Jest would. */
function listenToMocha() {
  const { prototype } = require(program.replace(/\/(bin|lib\/cli)\/[^/]+$/, '')).Runner;
  const { emit } = prototype;
  const testResults = [];
  prototype.emit = function (event, test, error, ...rest) {
    if (event === 'start') leave();
    if (event === 'start' && files) this.suite.suites = this.suite.suites.filter(({ file }) => files.includes(file));
    if (event === 'pass' || event === 'fail') {
      const titles = test.titlePath();
      const failureMessages = error ? [String(error.stack || error.message)] : [];
      const result = { title: titles.pop(), ancestorTitles: titles, status: `${event}ed`, failureMessages };
      // A suite can set this in its own code, where no config shows it. With --parallel, a suite has no such method.
      const bails = Boolean(test.parent?.bail?.());
      testResults.push({ name: test.file || '', bails, assertionResults: [result] });
    }
    if (event === 'end') fs.writeFileSync(report, JSON.stringify({ testResults }));
    return emit.call(this, event, test, error, ...rest);
  };
}

/** This variable adds a reporter, where the flag would replace the user's. Playwright takes it from this file's export. */
function askPlaywright() {
  leave();
  if (process.argv[2] !== 'test' || /--(list|ui|help)\b/.test(flags) || process.env.PW_TEST_REPORTER) return;
  process.env.PW_TEST_REPORTER = __filename;
  if (files) process.argv.splice(3, 0, '--pass-with-no-tests', ...files.map(asPattern));
}

/** It writes what Jest would. */
module.exports = class PlaywrightReporter {
  tests = [];
  errors = [];
  printsToStdio() {
    return false;
  }
  onBegin(_config, suite) {
    this.tests = suite.allTests();
  }
  onError(error) {
    this.errors.push(error);
  }
  onEnd() {
    const textOf = (error) => error?.stack || error?.message || 'It was expected to fail, and passed.';
    const statuses = { expected: 'passed', flaky: 'passed', unexpected: 'failed', skipped: 'skipped' };
    const testResults = this.tests.map((test) => {
      // The path starts with the root, the project and the file.
      const ancestorTitles = test.titlePath().slice(3, -1);
      const failureMessages = [textOf(test.results.at(-1)?.error)];
      const result = { title: test.title, ancestorTitles, status: statuses[test.outcome()], failureMessages };
      return { name: test.location.file, assertionResults: [result] };
    });
    // One file that does not load keeps all tests from running.
    for (const error of this.tests.length === 0 ? this.errors : [])
      testResults.push({
        name: error.location?.file ?? 'playwright',
        status: 'failed',
        message: textOf(error),
        assertionResults: [],
      });
    fs.writeFileSync(report.replace(/json$/, 'playwright.json'), JSON.stringify({ testResults }));
  }
};

/** node:test starts a process for each file. */
function narrowNodeTest() {
  leave();
  if (files && program && !files.includes(program)) process.exit(0);
}

function isLinter() {
  const name = /\/node_modules\/(?:@biomejs\/)?(eslint|xo|standard|oxlint|biome|prettier)\//.exec(program)?.[1];
  return name === 'prettier' ? /(^| )(--check|-c|-l)\b/.test(flags) : name !== undefined;
}

try {
  if (process.env.NODE_TEST_CONTEXT) narrowNodeTest();
  else if (/\/jest(-cli)?\/bin\/jest\.js$/.test(program)) askJest();
  else if (/\/vitest\/vitest\.mjs$/.test(program)) askVitest();
  else if (/\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/.test(program)) listenToMocha();
  else if (/\/(@playwright\/test|playwright)\/cli\.js$/.test(program)) askPlaywright();
  // In `eslint && mocha`, the style of a break would keep the tests from running.
  else if (isMeasuring && isLinter()) process.exit(0);
} catch {
  // A version that this does not fit runs as it would have, and its output is read instead.
}
