// What a runner's processes tell harness and each other. ../fast-path.ts writes the plan and reads the rest.

// These are taken before a test can replace them.
const { appendFileSync, existsSync, readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { now } = Date;

const plan = JSON.parse(readFileSync(join(__dirname, 'plan'), 'utf8'));
const inTrace = (name) => join(dirname(__dirname), name);
const markOf = (id) => join(__dirname, `settled-${id}`);

module.exports = {
  plan,
  inTrace,
  now,
  logHit: (text, isWatched) => appendFileSync(inTrace(isWatched ? 'hits-node' : 'hits'), `${text}\n`),
  /** A later entry for the same unit and break replaces an earlier one. */
  record: (entry) => appendFileSync(join(__dirname, 'journal'), `${JSON.stringify(entry)}\n`),
  /** Harness looks for files that tests wrote between the first and the last of these times. */
  noteTime: () => appendFileSync(join(__dirname, 'times'), `${now()}\n`),
  /** No other file of tests need try this break. */
  settle: (id) => appendFileSync(markOf(id), ''),
  isSettled: (id) => existsSync(markOf(id)),
};
