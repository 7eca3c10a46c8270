// node:test gives each file a process, and cannot run it twice there. A replay is a new process for that file alone.

// biome-ignore lint/plugin: This file runs inside the proof's sandbox, so what it starts is confined too.
const { spawnSync } = require('node:child_process');
const { existsSync, readFileSync } = require('node:fs');
const { inTrace } = require('./journal.cjs');
const { Unit, variablesFor } = require('./unit.cjs');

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

  function run(play) {
    const { status, error, output } = spawnSync(process.execPath, args, {
      cwd,
      env: { ...env, ...variablesFor(play) },
      stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
      timeout: unit.hangsAfter,
      killSignal: 'SIGKILL',
    });
    for (const line of String(output?.[3]).match(/^\{.*\}$/gm) ?? []) play.fail({ ...JSON.parse(line), file });
    const endless = existsSync(inTrace('endless')) ? readFileSync(inTrace('endless'), 'utf8').split('\n') : [];
    play.isEndless = (error?.code === 'ETIMEDOUT' && !play.isNoticed) || endless.includes(String(play.id));
    play.bails = false;
    play.isBrokenDown = status !== 0;
    play.wasReached = !error || error.code === 'ETIMEDOUT';
  }

  // The first time that the process runs dry, node:test ends its report and runs the file's `after` hooks.
  process.once('beforeExit', () => {
    setImmediate(() => process.once('beforeExit', () => process.exitCode || unit.tryBreaks(run)));
  });
}

module.exports = { enter };
