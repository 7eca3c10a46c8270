// node:test gives each file a process, and cannot run it twice there. A replay is a new process for that file alone.

// biome-ignore lint/plugin: This file runs inside the proof's sandbox, so what it starts is confined too.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { existsSync, readFileSync } = require('node:fs');
const { text } = require('node:stream/consumers');
const { clearInterval, setInterval } = require('node:timers');
const { inTrace, now } = require('./journal.cjs');
const { Unit, variablesFor } = require('./unit.cjs');

const SAMPLE_MS = 50;
const PAGE_BYTES = 4096;

/** Where there is no /proc, only the limit of the whole control holds. */
function bytesOf(pid) {
  try {
    return PAGE_BYTES * Number(readFileSync(`/proc/${pid}/statm`, 'utf8').split(' ')[1]);
  } catch {
    return 0;
  }
}

function enter(leave) {
  leave();
  const unit = new Unit(globalThis);
  const { NODE_TEST_CONTEXT, NODE_V8_COVERAGE, NODE_OPTIONS = '', ...inherited } = process.env;
  // The file that asks for reports has yet to hide itself.
  const env = { ...inherited, NODE_OPTIONS: NODE_OPTIONS.replace(/ --require "[^"]*\/probe\.cjs"/, '') };
  const args = [
    ...process.execArgv,
    `--test-reporter=${require.resolve('./node-reporter.cjs')}`,
    ...process.argv.slice(1),
  ];
  const [cwd, file] = [process.cwd(), process.argv[1]];

  async function run(play) {
    const stdio = ['ignore', 'ignore', 'ignore', 'pipe'];
    const child = spawn(process.execPath, args, { cwd, env: { ...env, ...variablesFor(play) }, stdio });
    const deadline = now() + unit.hangsAfter;
    const timer = setInterval(() => {
      if (now() > deadline || bytesOf(child.pid) > unit.mayGrowBy) child.kill('SIGKILL');
    }, SAMPLE_MS);
    const [failures, [status]] = await Promise.all([text(child.stdio[3]), once(child, 'exit')]);
    clearInterval(timer);
    for (const line of failures.match(/^\{.*\}$/gm) ?? []) play.fail({ ...JSON.parse(line), file });
    const endless = existsSync(inTrace('endless')) ? readFileSync(inTrace('endless'), 'utf8').split('\n') : [];
    const isEndless = (child.killed && !play.isNoticed) || endless.includes(String(play.id));
    Object.assign(play, { isEndless, isBrokenDown: status !== 0, bails: false, wasReached: true });
  }

  // The first time that the process runs dry, node:test ends its report and runs the file's `after` hooks.
  process.once('beforeExit', () => {
    setImmediate(() => process.once('beforeExit', () => process.exitCode || unit.tryBreaks(run)));
  });
}

module.exports = { enter };
