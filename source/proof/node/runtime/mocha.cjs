// Mocha's files share one process and its modules. A replay is a new Mocha, once the project's modules are forgotten.

const { EventEmitter } = require('node:events');
const { createRequire, register } = require('node:module');
const { resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
const { isModuleNamespaceObject } = require('node:util').types;
const { InProcessUnit, textOf } = require('./in-process.cjs');

/** Node never forgets an ES module, but loads it again under another query. This hands that on to what it imports. */
const RESOLVER = `export async function resolve(specifier, context, next) {
  const found = await next(specifier, context);
  const query = /[?&](harness-play=\\d+)/.exec(context.parentURL ?? '')?.[1];
  if (!query || !found.url.startsWith('file:') || found.url.includes('/node_modules/')) return found;
  return { ...found, url: found.url + (found.url.includes('?') ? '&' : '?') + query };
}`;

const keyOf = (test) => `${test.file}\n${test.fullTitle()}`;

function enter(program, leave) {
  const Mocha = require(program.replace(/\/(bin|lib\/cli)\/[^/]+$/, ''));
  const { loadFilesAsync } = Mocha.prototype;
  const { run } = Mocha.Runner.prototype;
  Mocha.prototype.loadFilesAsync = function (...args) {
    Mocha.prototype.loadFilesAsync = loadFilesAsync;
    leave();
    // The probes of a module from --require have a runtime by now, and each such break gets a run of its own.
    const unit = new InProcessUnit(globalThis);
    const mocha = this;
    Mocha.Runner.prototype.run = function (done, options) {
      Mocha.Runner.prototype.run = run;
      listen(this, unit);
      const replayer = replayerFor(Mocha, mocha, unit);
      const finish = async (failures) => {
        // A break may leave a server or a timer that would keep Mocha from ending.
        if (await unit.replay(replayer)) setTimeout(() => process.exit(), 1000).unref();
        done(failures);
      };
      return run.call(this, finish, options);
    };
    return loadFilesAsync.apply(this, args);
  };
}

function listen(runner, unit) {
  runner.on('test', (test) => unit.startTest(keyOf(test)));
  runner.on('pass', (test) => unit.endTest(keyOf(test)));
  runner.on('fail', (test, error) => {
    unit.endTest(keyOf(test), { name: test.titlePath().join(' > '), file: test.file ?? null, error: textOf(error) });
    if (unit.play !== unit.first && unit.play.isStopped) runner.abort();
  });
}

function keepWanted(suite, play) {
  suite.tests = suite.tests.filter((test) => play.wants(keyOf(test)));
  for (const inner of suite.suites) keepWanted(inner, play);
}

const openHandles = () => process.getActiveResourcesInfo().filter((kind) => /Timeout|TCP|Process/.test(kind)).length;

function replayerFor(Mocha, { files, options, suite: firstSuite }, unit) {
  const paths = files.map((file) => resolve(file));
  const isModule = (path) => !require.cache[path] || isModuleNamespaceObject(require.cache[path].exports);
  const modules = new Set(paths.filter(isModule));
  const withTests = new Set();
  firstSuite.eachTest(({ file }) => withTests.add(file));
  let plays = 0;

  function forget() {
    for (const path of Object.keys(require.cache))
      if (!/\/node_modules\/|\.node$/.test(path) && !path.startsWith(__dirname)) delete require.cache[path];
  }

  async function run(play) {
    if (plays++ === 0 && modules.size > 0) register(`data:text/javascript,${encodeURIComponent(RESOLVER)}`);
    const handles = openHandles();
    const mocha = new Mocha({ ...options, reporter: class {}, bail: false });
    const { suite } = mocha;
    const wanted = play.only && new Set([...play.only].map((key) => key.split('\n')[0]));
    for (const path of paths.filter((one) => !wanted || wanted.has(one) || !withTests.has(one))) {
      suite.emit('pre-require', globalThis, path, mocha);
      const url = `${pathToFileURL(path)}?harness-play=${plays}`;
      suite.emit('require', modules.has(path) ? await import(url) : createRequire(path)(path), path, mocha);
      suite.emit('post-require', globalThis, path, mocha);
    }
    keepWanted(suite, play);
    const runner = new Mocha.Runner(suite, { delay: options.delay });
    // The listener that writes harness's report sits on the prototype.
    runner.emit = EventEmitter.prototype.emit;
    runner.checkLeaks = options.checkLeaks === true;
    if (options.global) runner.globals(options.global);
    if (options.grep) runner.grep(mocha.options.grep, options.invert);
    listen(runner, unit);
    await new Promise((done) => runner.run(done));
    runner.dispose?.();
    play.isDoubtful ||= openHandles() > handles;
  }

  return { forget, run };
}

module.exports = { enter };
