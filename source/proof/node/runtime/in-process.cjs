// Plays a unit again in the runner's own process, and keeps each play from harming the runner or the next play.

const { setImmediate: nextTurn } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const { now } = require('./journal.cjs');
const { Unit, variablesFor } = require('./unit.cjs');

const { rss } = process.memoryUsage;

const STRAY_ERRORS = ['uncaughtException', 'unhandledRejection'];

function resetVariables(env, wanted) {
  for (const name of Object.keys(env)) if (!(name in wanted)) delete env[name];
  for (const [name, value] of Object.entries(wanted)) if (env[name] !== value) env[name] = value;
}

/** Returns a function that takes back what tests have since done to the globals, the page and the environment. */
function remember(scope) {
  const globals = Object.getOwnPropertyDescriptors(scope);
  const environments = [...new Set([process.env, scope.process.env])].map((env) => [env, { ...env }]);
  const page = [scope.document?.head, scope.document?.body].filter(Boolean).map((part) => [part, part.innerHTML]);
  return (variables) => {
    // Runners and coverage tools keep their own state under names that start like this.
    for (const name of Object.getOwnPropertyNames(scope).filter((one) => !/^__(vi|cov|jest|core-js)/i.test(one))) {
      const before = Object.hasOwn(globals, name) ? globals[name] : null;
      if (!before) Reflect.deleteProperty(scope, name);
      else if (before.writable && !Object.is(scope[name], before.value)) scope[name] = before.value;
    }
    for (const [env, before] of environments) resetVariables(env, { ...before, ...variables });
    for (const [part, html] of page) part.innerHTML = html;
    try {
      if (page.length > 0) for (const storage of [scope.localStorage, scope.sessionStorage]) storage.clear();
    } catch {
      // A page with no origin has no storage.
    }
  };
}

/** Until the returned function is called, a stray error or a call of `exit` is only noted in the play. */
function shield(unit, scope) {
  const doubt = () => {
    unit.play.isDoubtful = true;
  };
  const listeners = STRAY_ERRORS.map((event) => [event, process.rawListeners(event)]);
  const exits = [process, scope.process].map((one) => [one, one.exit]);
  for (const event of STRAY_ERRORS) process.removeAllListeners(event).on(event, doubt);
  for (const [one] of exits)
    one.exit = () => {
      unit.play.hasExited = true;
      throw new Error('The break called process.exit.');
    };
  return () => {
    for (const [one, exit] of exits) one.exit = exit;
    for (const [event, before] of listeners) {
      process.removeAllListeners(event);
      for (const listener of before) process.on(event, listener);
    }
  };
}

class InProcessUnit extends Unit {
  #scope;
  #restore;

  /** Call it before any of the tests' code is loaded into `scope`. */
  constructor(scope) {
    super(scope);
    this.#scope = scope;
    this.#restore = remember(scope);
  }

  /** `forget` drops the modules, mocks and fake timers of the last play. */
  async replay({ forget, run }) {
    const { exitCode } = process;
    let watchdog;
    await this.tryBreaks(async (play) => {
      watchdog ??= new Worker(require.resolve('./watchdog.cjs'), { env: {}, execArgv: [] });
      const limits = { deadline: now() + this.hangsAfter, mostBytes: rss() + this.mayGrowBy };
      watchdog.postMessage({ unit: this.name, id: play.id, ...limits });
      const unshield = shield(this, this.#scope);
      try {
        forget();
        this.#restore(variablesFor(play));
        await run(play);
      } catch {
        play.isBrokenDown = true;
      }
      await nextTurn();
      play.isDoubtful ||= process.exitCode !== exitCode;
      process.exitCode = exitCode;
      unshield();
    });
    if (!watchdog) return false;
    watchdog.unref();
    watchdog.postMessage(null);
    forget();
    this.#restore({});
    return true;
  }
}

/** An error as the runners' reports give it. */
const textOf = (error) => String(error?.stack || error?.message || error);

module.exports = { InProcessUnit, textOf };
