// Jest hands each file to jest-circus, with an environment and a runtime. A replay is one more such call.

const Module = require('node:module');
const { dirname, join } = require('node:path');
const { InProcessUnit, textOf } = require('./in-process.cjs');

const CIRCUS = /\/jest-circus\/(build\/)?runner\.js$/;
/** jest-circus starts with this many event handlers, and each run of a file adds more. */
const OWN_HANDLERS = 2;

function enter(leave) {
  const load = Module._load;
  Module._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    return CIRCUS.test(request) ? withReplays(loaded.default ?? loaded, request, leave) : loaded;
  };
}

function withReplays(runFile, circus, leave) {
  return async (globalConfig, config, environment, runtime, file, send) => {
    for (const one of [process, environment.global.process]) leave(one);
    const unit = new InProcessUnit(environment.global);
    const forgetTests = listen(environment, unit, file);
    const forgetMocks = rememberMocks(runtime);
    const sendFirst = send && ((...message) => unit.play === unit.first && send(...message));
    const result = await runFile(globalConfig, config, environment, runtime, file, sendFirst);
    // A snapshot that each run writes anew notices nothing.
    const writesSnapshots = globalConfig.updateSnapshot === 'all' || result.snapshot.added > 0;
    unit.first.isBrokenDown = writesSnapshots || Boolean(result.testExecError);
    await unit.replay({
      forget() {
        environment.fakeTimersModern?.useRealTimers();
        runtime.restoreAllMocks();
        runtime.resetModules();
        forgetMocks();
      },
      async run(play) {
        runtime.enterTestCode?.();
        forgetTests();
        forgetHandlers(environment, runtime, circus);
        const again = await runFile({ ...globalConfig, updateSnapshot: 'none' }, config, environment, runtime, file);
        play.isBrokenDown = Boolean(again.testExecError);
        play.isDoubtful ||= again.numFailingTests !== play.failures.length;
      },
    });
    return result;
  };
}

function nameOf({ name, parent }) {
  return parent.parent ? `${nameOf(parent)} > ${name}` : name;
}

/** Returns a function that empties jest-circus of the tests that it has collected. */
function listen(environment, unit, file) {
  const theirs = environment.handleTestEvent?.bind(environment);
  let forget;
  environment.handleTestEvent = (event, state) => {
    const { name, test } = event;
    if (name === 'setup') forget ??= rememberState(state);
    if (name === 'test_start' && !unit.startTest(nameOf(test))) test.mode = 'skip';
    if (name === 'test_done') {
      const [error] = test.errors.flat().filter(Boolean);
      const isRetried = error && test.invocations <= (environment.global[Symbol.for('RETRY_TIMES')] ?? 0);
      if (!isRetried) unit.endTest(nameOf(test), error && { name: nameOf(test), file, error: textOf(error) });
    }
    if (name === 'test_skip' || name === 'test_todo') unit.play.current = null;
    return theirs?.(event, state);
  };
  return () => forget();
}

function rememberState(state) {
  const [blank, root] = [{ ...state }, { ...state.rootDescribeBlock }];
  return () => {
    const block = { ...root, children: [], hooks: [], tests: [] };
    Object.assign(state, blank, { rootDescribeBlock: block, currentDescribeBlock: block, unhandledErrors: [] });
  };
}

/** Jest 30 keeps its handlers on the global. Those of earlier versions are out of reach, but can serve again. */
function forgetHandlers(environment, runtime, circus) {
  const handlers = environment.global[Symbol.for('EVENT_HANDLERS')];
  if (handlers) handlers.splice(OWN_HANDLERS);
  else runtime.requireInternalModule(join(dirname(circus), 'build/state.js')).addEventHandler = () => {};
}

/** `resetModules` leaves what `jest.mock` and `jest.doMock` have registered. */
function rememberMocks(runtime) {
  const tables = Object.entries(runtime.mockState ?? runtime)
    .filter(([name, table]) => /explicit|factories|virtual/i.test(name) && table instanceof Map)
    .map(([, table]) => [table, [...table]]);
  return () => {
    for (const [table, entries] of tables) {
      table.clear();
      for (const [key, value] of entries) table.set(key, value);
    }
  };
}

module.exports = { enter };
