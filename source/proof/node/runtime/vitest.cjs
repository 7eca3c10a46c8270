// A worker of Vitest gets a custom runner, which plays its file again with a second runner that reports nothing.

const { createRequire } = require('node:module');
const { pathToFileURL } = require('node:url');
const { InProcessUnit, textOf } = require('./in-process.cjs');

/** Vitest has no flag for a custom runner, so ours is put into the config when the worker sets its global state. */
function enter(program, leave) {
  leave();
  const { defineProperty } = Object;
  Object.defineProperty = (target, name, descriptor) => {
    if (name === '__vitest_worker__') {
      Object.defineProperty = defineProperty;
      const state = descriptor.value;
      if (target === globalThis && canReplay(state.config)) {
        defineProperty(globalThis, Symbol.for('harness.vitest'), { value: () => runnerFor(program, state) });
        state.config.runner = require.resolve('./vitest-runner.mjs');
      }
    }
    return defineProperty(target, name, descriptor);
  };
}

function canReplay({ runner, mode, isolate, pool, poolOptions, snapshotOptions }) {
  const isIsolated = isolate !== false && poolOptions?.[pool]?.isolate !== false;
  return !runner && mode !== 'benchmark' && isIsolated && snapshotOptions.updateSnapshot !== 'all';
}

function nameOf({ name, suite }) {
  return suite && !suite.filepath && suite.name ? `${nameOf(suite)} > ${name}` : name;
}

function hasFailedSuite({ type, result, tasks = [] }) {
  return (type === 'suite' && result?.errors?.length > 0) || tasks.some(hasFailedSuite);
}

async function runnerFor(program, state) {
  const load = (path) => import(new URL(path, pathToFileURL(program)));
  const { vi, TestRunner } = await load('dist/index.js');
  const Base = TestRunner ?? (await load('dist/runners.js')).VitestTestRunner;
  const { startTests } = await load(pathToFileURL(createRequire(program).resolve('@vitest/runner')));
  let unit;

  function forget() {
    vi.useRealTimers();
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
    vi.unstubAllEnvs();
    vi.resetConfig();
    globalThis.__vitest_mocker__?.reset();
    vi.resetModules();
    // `resetModules` skips mocked modules, so those are reset here.
    for (const [id, module] of state.evaluatedModules?.idToModuleMap ?? [])
      if (id.startsWith('mock:')) Object.assign(module, { promise: undefined, exports: undefined, evaluated: false });
    for (const id of state.moduleCache?.keys() ?? []) if (id.startsWith('mock:')) state.moduleCache.delete(id);
  }

  class Watching extends Base {
    onBeforeRunTask(test) {
      if (test.mode === 'run' && !unit.startTest(nameOf(test))) test.mode = 'skip';
      if (test.mode !== 'run') unit.play.current = null;
      return super.onBeforeRunTask(test);
    }

    onAfterRunTask(test) {
      const failure = test.result?.state === 'fail' && { name: nameOf(test), file: state.filepath };
      unit.endTest(nameOf(test), failure && { ...failure, error: textOf(test.result.errors?.[0]) });
      return super.onAfterRunTask(test);
    }

    onAfterRunFiles(files) {
      unit.play.isBrokenDown = files.some(hasFailedSuite);
      return super.onAfterRunFiles?.(files);
    }
  }

  return class Replaying extends Watching {
    onBeforeCollect(paths) {
      unit = new InProcessUnit(globalThis);
      return super.onBeforeCollect?.(paths);
    }

    async onAfterRunFiles(files) {
      await super.onAfterRunFiles(files);
      const { config, onTaskUpdate } = this;
      const { updateSnapshot } = config.snapshotOptions;
      // Results wait in one queue for all runners. A run of no files sends what is there.
      await startTests([], { config, onTaskUpdate });
      this.onTaskUpdate = async () => {};
      config.snapshotOptions.updateSnapshot = 'none';
      const silent = new Watching(config);
      for (const name of ['moduleRunner', '__vitest_executor', '_otel']) silent[name] = this[name];
      const paths = files.map(({ filepath }) => filepath);
      await unit.replay({ forget, run: () => startTests(paths, silent) });
      await startTests([], { config });
      config.snapshotOptions.updateSnapshot = updateSnapshot;
      this.onTaskUpdate = onTaskUpdate;
    }
  };
}

module.exports = { enter };
