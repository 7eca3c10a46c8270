// Runs many short commands in one sandbox, whose start would take longer than they do.

import { on } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Output } from '../checks/output.ts';
import { quoteWord } from '../checks/scripts/shell.ts';
import type { Launcher } from '../processes/launcher.ts';
import { markScript, signalGroup } from '../processes/marked.ts';
import type { Environment } from '../processes/supervisor.ts';
import type { BreakTrial } from './fast-paths.ts';

export interface Ended {
  /** The exit code, or why there is none. */
  status: number | 'timed_out' | 'out_of_memory' | 'lost';
  output: string;
  seconds: number;
}

export interface Shell {
  /** Every command starts from the same files. It is made from the environment of the sandbox that it gets. */
  run(seconds: number, command: (env: Environment) => string): Promise<Ended>;
}

interface Session {
  run(...args: Parameters<Shell['run']>): Promise<Ended & { isSpent: boolean }>;
  close(): Promise<void>;
}

const START_SECONDS = 60;
const END = 'harness-command-ended';
const ENDED = new RegExp(`\\n${END} (\\d+) (clean|written)\\n`);

/** A command that hangs, or writes to the project outside the folders named `ignored`, is the last in its sandbox. */
export async function withShell(
  trial: BreakTrial,
  ignored: string[],
  task: (shell: Shell) => Promise<void>,
): Promise<void> {
  let session: Session | undefined;
  try {
    await task({
      async run(seconds, command) {
        session ??= await openSession(trial, ignored);
        const { isSpent, ...ended } = await session.run(seconds, command);
        trial.signal.throwIfAborted();
        if (isSpent) {
          await session.close();
          session = undefined;
        }
        return ended;
      },
    });
  } finally {
    await session?.close();
  }
}

function openSession(trial: BreakTrial, ignored: string[]): Promise<Session> {
  const [opened, closing] = [Promise.withResolvers<Session>(), Promise.withResolvers<void>()];
  const closed = trial.exec(async (launcher) => {
    const { run, stop } = startShell(launcher, trial, ignored);
    // The sandbox's own start must not count as the first command's time.
    await run(START_SECONDS, () => ':');
    opened.resolve({
      run,
      close() {
        closing.resolve();
        return closed;
      },
    });
    await closing.promise;
    await stop();
  });
  closed.catch(opened.reject);
  return opened.promise;
}

function startShell(launcher: Launcher, { directory, folder, signal }: BreakTrial, ignored: string[]) {
  const { env, memory } = launcher;
  const stamp = join(folder, 'stamp');
  writeFileSync(stamp, 'A file that is newer than this one was written by a test.\n');
  const skipped = ignored.map((name) => `-name ${quoteWord(name)}`).join(' -o ');
  const written = `command -p find ${quoteWord(directory)} \\( ${skipped} \\) -prune -o -cnewer ${quoteWord(stamp)} -print`;
  const shell = launcher.start('/bin/sh', ['-c', markScript('exec /bin/sh 2>&1', env)], {
    env,
    buffer: false,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  shell.stdout.setEncoding('utf8');

  async function run(limit: number, command: (env: Environment) => string): ReturnType<Session['run']> {
    const [output, started] = [new Output(), performance.now()];
    const ended = (status: Ended['status'], isSpent = true) => ({
      status: memory.isExceeded ? ('out_of_memory' as const) : status,
      output: output.plain().replace(ENDED, ''),
      seconds: (performance.now() - started) / 1000,
      isSpent: isSpent || memory.isExceeded,
    });
    if (!shell.stdout.readable) return ended('lost');
    const timeout = AbortSignal.timeout(Math.max(0, Math.ceil(limit * 1000)));
    shell.stdin.write(
      `(${command(env)}) </dev/null; status=$?; found=$(${written}) && [ -z "$found" ] && files=clean || files=written\n` +
        `printf '\\n%s %s %s\\n' ${END} $status $files\n`,
    );
    let recent = '';
    try {
      for await (const [text] of on(shell.stdout, 'data', {
        signal: AbortSignal.any([signal, timeout]),
        close: ['close'],
      })) {
        output.add(text);
        recent = recent.slice(-2 * END.length) + text;
        const [, status, files] = ENDED.exec(recent) ?? [];
        if (status) return ended(Number(status), files === 'written');
      }
    } catch (error) {
      if (!timeout.aborted && !signal.aborted) throw error;
    }
    return ended(timeout.aborted ? 'timed_out' : 'lost');
  }

  async function stop(): Promise<void> {
    if (shell.pid !== undefined) signalGroup(shell.pid, 'SIGKILL');
    shell.stdin.destroy();
    shell.stdout.destroy();
    await shell;
  }
  return { run, stop };
}
