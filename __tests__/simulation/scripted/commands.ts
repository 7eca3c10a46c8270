// Runs `harness` commands in the test's process, each with its own output and exit code.
import { AsyncLocalStorage } from 'node:async_hooks';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { runCommand } from '../../../source/commands/program.ts';
import { skipUnless } from '../../support/tools.ts';

const outputs = new AsyncLocalStorage();
const REAL_WRITES = ['stdout', 'stderr'].map((name) => [name, process[name].write.bind(process[name])]);

function becomeEnvironment(env) {
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  Object.assign(process.env, env);
}

/** Until the test ends, this process has the place's folder and environment, and nothing of the real ones. */
function enter(place) {
  skipUnless(process.platform === 'linux', "elsewhere, a process cannot move the user's folders once it has started");
  place.env.XDG_CONFIG_HOME = join(place.home, '.config');
  place.env.XDG_STATE_HOME = join(place.home, '.local/state');
  const [cwd, env] = [process.cwd(), { ...process.env }];
  const listeners = ['SIGHUP', 'exit'].map((event) => [event, process.listeners(event)]);
  const spies = REAL_WRITES.map(([name, write]) =>
    vi.spyOn(process[name], 'write').mockImplementation((text, ...rest) => {
      const output = outputs.getStore();
      if (!output) return write(text, ...rest);
      output[name] += text;
      return true;
    }),
  );
  becomeEnvironment(place.env);
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore();
    // While it is on, it slows every promise of the tests that follow.
    outputs.disable();
    becomeEnvironment(env);
    process.chdir(cwd);
    // A run adds these for the life of its process.
    for (const [event, before] of listeners)
      for (const listener of process.listeners(event)) if (!before.includes(listener)) process.off(event, listener);
  });
}

/** The promise of the command's result. Its `output` holds what has been printed so far. */
function startCommand(place, words) {
  if (words.includes('--detach')) throw new Error('--detach starts the built program, so its tests belong in e2e.');
  becomeEnvironment(place.env);
  process.chdir(place.root);
  const output = { stdout: '', stderr: '' };
  const result = outputs.run(output, async () => {
    await runCommand(words);
    const exitCode = process.exitCode ?? 0;
    process.exitCode = undefined;
    return { exitCode, stdout: output.stdout.replace(/\n$/, ''), stderr: output.stderr.replace(/\n$/, '') };
  });
  return Object.assign(result, { output });
}

/** The scratch place, with a `harness` that runs here in place of the built program. */
export function inProcess(place) {
  enter(place);
  return { ...place, harness: (...words) => startCommand(place, words) };
}
