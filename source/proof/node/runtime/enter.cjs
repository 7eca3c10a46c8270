// NODE_OPTIONS loads a copy of this folder into each Node process of the control. In a test runner, it has each file of
// tests played again with the breaks that it reached. Elsewhere it does nothing.

const fs = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const program = process.argv[1] && fs.existsSync(process.argv[1]) ? fs.realpathSync(process.argv[1]) : '';

/** Hides this file from the tests, which may look at their environment or start a runner of their own. */
function leave({ env } = process) {
  const options = (env.NODE_OPTIONS || '').replace(` --require ${JSON.stringify(__filename)}`, '');
  if (options === '') delete env.NODE_OPTIONS;
  else env.NODE_OPTIONS = options;
  delete env.HARNESS_VITEST;
}

const isVitestWorker = process.env.HARNESS_VITEST && (!isMainThread || /\/(tinypool|vitest)\/dist\//.test(program));

try {
  if (isVitestWorker) require('./vitest.cjs').enter(process.env.HARNESS_VITEST, leave);
  else if (process.env.NODE_TEST_CONTEXT && isMainThread) require('./node.cjs').enter(leave);
  else if (/\/vitest\/vitest\.mjs$/.test(program)) process.env.HARNESS_VITEST = program;
  else if (/\/jest(-cli)?\/bin\/jest\.js$|\/jest-worker\/build\//.test(program)) require('./jest.cjs').enter(leave);
  else if (/\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/.test(program))
    require('./mocha.cjs').enter(program, leave);
} catch {
  // A version that this does not fit runs as it would have, and each break gets a run of its own.
}
