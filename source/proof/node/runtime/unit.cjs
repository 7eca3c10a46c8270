// A unit is the tests that share their modules: one file, or under Mocha the whole suite. It is watched as it runs with
// nothing broken, and is then played again, on fresh modules, for each break that it reached.

const { mkdtempSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { threadId } = require('node:worker_threads');
const { isSettled, logHit, noteTime, now, plan, record, settle } = require('./journal.cjs');

const ASSERTION = new RegExp(plan.assertion);
const BREAKS = new Set(plan.breaks);
/** Leaving tests out costs a second play if the break goes unnoticed, so it has to save this much. */
const WORTH_SKIPPING_MS = 100;
/** A new test that fails on a break saves the proof a run, so quick tests are all heard on the first few breaks. */
const HEARD_IN_FULL = { breaks: 4, milliseconds: 500 };
const MOST_FAILURES = 100;
const SPARE_BYTES = 512 * 2 ** 20;
const LOWEST_LIMIT = 500_000;

let units = 0;

const isAssertion = ({ error }) => ASSERTION.test(error.split(/\n\s+at /)[0]);

/** One time through the tests. `id` is the break that is on, and `only` holds the keys of the tests to run. */
class Play {
  hits = 0;
  passed = 0;
  failures = [];
  /** The key of the test under way. */
  current = null;
  wasReached = false;
  hasExited = false;
  /** Something failed outside any test. */
  isBrokenDown = false;
  /** It would not have ended, so it was stopped. */
  isEndless = false;
  /** Something happened that a fresh process might have taken for a failure. */
  isDoubtful = false;
  isNoticed = false;
  /** Whether the tests after a failed assertion are skipped. */
  bails = true;

  constructor(id = null, only = null, limit = Infinity) {
    Object.assign(this, { id, only, limit });
  }

  get isGreen() {
    return this.failures.length === 0 && !this.isBrokenDown && !this.isEndless;
  }

  get isStopped() {
    return (this.isNoticed && this.bails) || this.isEndless;
  }

  wants(key) {
    return !this.isStopped && (this.only?.has(key) ?? true);
  }

  fail(failure) {
    // biome-ignore lint/suspicious/noControlCharactersInRegex: Runners colour their messages.
    const plain = { ...failure, error: failure.error.replace(/\u001b\[[\d;]*m/g, '') };
    this.failures.push(plain);
    if (isAssertion(plain)) this.isNoticed = true;
    else if (!this.isNoticed && /^.*(timeout of \d+ ?ms|timed out in \d+ms)/i.test(plain.error)) this.isEndless = true;
  }
}

class Unit {
  name = `${process.pid}-${threadId}-${units++}`;
  first = new Play();
  play = this.first;
  startedAt = now();
  /** For each id, the keys of the tests that reached it. Null stands for a hit outside any test. */
  #reachedBy = new Map();
  /** The tests' times by their keys, in the order in which they ran. */
  #times = new Map();
  #testStartedAt = 0;
  #isOver = false;

  /** Takes the place of the probes' own runtime in `scope`. Each instance of a module asks for `hit` once. */
  constructor(scope) {
    noteTime();
    const key = Symbol.for('harness.trace');
    const trace = scope[key] ?? Object.defineProperty(scope, key, { value: {} })[key];
    Object.defineProperty(trace, 'hit', { configurable: true, get: () => this.#hit.bind(this, this.play) });
  }

  #hit(bornIn, id) {
    const { play } = this;
    if (++play.hits > play.limit) {
      play.isEndless = true;
      throw new Error('The break made an endless loop.');
    }
    if (play === this.first) {
      if (bornIn === play) this.#note(id);
      return false;
    }
    // This module was not loaded afresh, and may remember what it did before.
    if (bornIn !== play) play.isDoubtful = true;
    const isOn = bornIn === play && id === play.id;
    play.wasReached ||= isOn;
    return isOn;
  }

  #note(id) {
    if (!this.#reachedBy.has(id)) {
      this.#reachedBy.set(id, new Set());
      logHit(id, !this.#isOver);
      if (BREAKS.has(id) && !this.#isOver) this.#record(id, 'undecided');
    }
    this.#reachedBy.get(id).add(this.first.current);
  }

  #record(id, outcome, more) {
    record({ unit: this.name, id, outcome, ...more });
  }

  /** Returns whether to run the test. */
  startTest(key) {
    this.play.current = key;
    this.#testStartedAt = now();
    return this.play.wants(key);
  }

  /** A `failure` has the test's name and file, and the text of its error. */
  endTest(key, failure) {
    const { play } = this;
    play.current = null;
    if (failure) play.fail({ ...failure, key });
    else play.passed++;
    if (play === this.first) this.#times.set(key, (this.#times.get(key) ?? 0) + now() - this.#testStartedAt);
  }

  /** `run(play)` loads the tests afresh and runs them. */
  async tryBreaks(run) {
    const { first } = this;
    logHit(`#${first.hits}`, true);
    const took = now() - this.startedAt;
    this.hangsAfter = 6000 + 3 * took;
    this.mayGrowBy = 1024 * process.resourceUsage().maxRSS + SPARE_BYTES;
    const lastStart = Math.min(plan.until, now() + 1000 * plan.seconds - took);
    const isQuick = [...this.#times.values()].reduce((sum, time) => sum + time, 0) < HEARD_IN_FULL.milliseconds;
    let noticed = 0;
    const replay = async (id, only) => {
      const play = new Play(id, only, Math.max(LOWEST_LIMIT, 100 * first.hits));
      play.bails = only !== null || !isQuick || noticed >= HEARD_IN_FULL.breaks;
      this.play = play;
      await run(play);
      if (play.isNoticed) noticed++;
      return play;
    };
    try {
      if (first.isGreen) await this.#tryEach(replay, lastStart);
    } finally {
      noteTime();
      this.#isOver = true;
      this.play = first;
    }
  }

  /** A failure is believed only if the same tests pass again with nothing broken, both then and at the end. */
  async #tryEach(replay, lastStart) {
    const verdicts = new Map();
    let unconfirmed = [];
    const passes = async (only) => {
      const key = JSON.stringify(only && [...only]);
      if (!verdicts.has(key)) verdicts.set(key, (await replay(null, only)).isGreen);
      return verdicts.get(key);
    };
    for (const id of plan.breaks.filter((one) => this.#reachedBy.has(one))) {
      if (now() > lastStart) break;
      if (isSettled(id)) continue;
      this.#record(id, 'trying');
      const { play, only } = await this.#try(id, replay, passes);
      const known = verdicts.size;
      if (!play.isGreen && !(await passes(only))) {
        this.#record(id, 'undecided');
        break;
      }
      const outcome = this.#outcomeOf(play);
      this.#record(id, outcome, { failures: play.failures.slice(-MOST_FAILURES), isCut: play.isStopped });
      if (outcome === 'hung' || (outcome === 'failed' && play.isNoticed)) settle(id);
      const wereAllGreen = only === null && (play.isGreen || verdicts.size > known);
      unconfirmed = wereAllGreen ? [] : [...unconfirmed, { id, only }];
    }
    if (unconfirmed.length === 0) return;
    const isWhole = unconfirmed.some(({ only }) => only === null);
    const last = await replay(null, isWhole ? null : new Set(unconfirmed.flatMap(({ only }) => [...only])));
    if (!last.isGreen) for (const { id } of unconfirmed) this.#record(id, 'undecided');
  }

  /** The tests that reach a break are the likeliest to notice it, but any other may see what they left in a cache. */
  async #try(id, replay, passes) {
    const reaching = this.#reachedBy.get(id);
    const spared = [...this.#times].reduce((sum, [key, time]) => sum + (reaching.has(key) ? 0 : time), 0);
    if (!reaching.has(null) && spared > WORTH_SKIPPING_MS) {
      const play = await replay(id, reaching);
      const keys = [...reaching];
      const only = new Set(keys.slice(0, keys.indexOf(play.failures.at(-1)?.key) + 1 || undefined));
      if ((play.isNoticed || play.isEndless) && (await passes(only))) return { play, only };
    }
    return { play: await replay(id, null), only: null };
  }

  #outcomeOf(play) {
    if (!play.wasReached || play.hasExited) return 'undecided';
    if (play.isEndless) return 'hung';
    if (play.isNoticed) return 'failed';
    if (play.isDoubtful) return 'undecided';
    if (!play.isGreen) return 'failed';
    return play.passed === this.first.passed ? 'passed' : 'undecided';
  }
}

const TEMPORARY = tmpdir();

/** The variables that turn a play's break on in the programs that it starts, and hide what earlier plays left. */
function variablesFor({ id, limit }) {
  // No break has this id, and a program with a break on logs nothing.
  return { HARNESS_BREAK: `${id ?? Number.MAX_SAFE_INTEGER} ${limit}`, TMPDIR: mkdtempSync(join(TEMPORARY, 'p')) };
}

module.exports = { Unit, variablesFor };
