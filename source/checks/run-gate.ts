import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors.ts';
import type { GateResult } from '../model/gates.ts';
import { markScript, signalGroup } from '../processes/marked.ts';
import { startProcess } from '../processes/start.ts';
import type { Environment, Supervisor } from '../processes/supervisor.ts';
import { joinEnds, printable } from '../text/printable.ts';

const KEPT_AT_EACH_END = 3000;
const GRACE_MS = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface GateCommand {
  name: string;
  run: string;
  timeout_seconds: number;
}

interface GateOptions {
  cwd: string;
  env: Environment;
  tree: string;
  signal: AbortSignal;
  onOutput(text: string): void;
  /** Without one, a child that leaves the gate's process group is not ended. */
  supervisor?: Supervisor;
}

/** Runs the gate once. A timeout or an abort gives a red result with no exit code. */
export async function runGate(gate: GateCommand, options: GateOptions): Promise<GateResult> {
  const started = performance.now();
  const log = headAndTail();
  const run = (env: Environment) =>
    runShell(gate, { ...options, env }, (text) => {
      log.add(text);
      options.onOutput(text);
    });
  const exitCode = await (options.supervisor?.supervise(options.env, run) ?? run(options.env));
  return {
    name: gate.name,
    run: gate.run,
    passed: exitCode === 0,
    exitCode,
    seconds: Math.round(performance.now() - started) / 1000,
    flaky: false,
    tree: options.tree,
    output: exitCode === 0 ? '' : log.read(),
  };
}

async function runShell(
  gate: GateCommand,
  options: GateOptions,
  print: (text: string) => void,
): Promise<number | null> {
  const { cwd, env, signal } = options;
  if (signal.aborted) return null;
  // One pipe keeps errors in order with the rest. Only the shell's own syntax errors come on stderr.
  const shell = startProcess('/bin/sh', ['-c', markScript(`exec 2>&1; ${gate.run}`, env)], {
    cwd,
    env,
    buffer: false,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const { pid } = shell;
  if (pid === undefined) {
    print(`Could not start in ${cwd}: ${messageOf((await shell).cause)}\n`);
    return null;
  }
  const pipes = [shell.stdout, shell.stderr];
  for (const pipe of pipes) pipe.setEncoding('utf8').on('data', print);

  const ending = Promise.withResolvers<number | string>();
  const abort = () => ending.resolve('Stopped');
  const limit = Math.min(gate.timeout_seconds * 1000, LONGEST_TIMER_MS);
  const timer = setTimeout(ending.resolve, limit, `Timed out after ${gate.timeout_seconds} seconds`);
  signal.addEventListener('abort', abort);
  shell.on('exit', (code, killer) => ending.resolve(code ?? `Ended by ${killer}`));
  const outcome = await ending.promise;
  clearTimeout(timer);
  signal.removeEventListener('abort', abort);

  // A background child may hold the pipe for ever, so the wait for the last output is bounded.
  for (const killer of ['SIGTERM', 'SIGKILL'] as const) {
    signalGroup(pid, killer);
    await Promise.race([shell, sleep(GRACE_MS, null, { ref: false })]);
  }
  for (const pipe of pipes) pipe.destroy();
  if (typeof outcome === 'number') return outcome;
  print(`\n[${outcome}]\n`);
  return null;
}

function headAndTail() {
  let [head, tail, length] = ['', '', 0];
  return {
    add(text: string): void {
      const room = KEPT_AT_EACH_END - head.length;
      head += text.slice(0, room);
      tail = (tail + text.slice(room)).slice(-KEPT_AT_EACH_END);
      length += text.length;
    },
    read(): string {
      const isWhole = length === head.length + tail.length;
      return isWhole ? printable(head + tail) : joinEnds(printable(head), printable(tail), length);
    },
  };
}
