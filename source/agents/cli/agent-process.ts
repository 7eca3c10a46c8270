import type { ResultPromise } from 'execa';
import { hasCode, messageOf } from '../../errors.ts';
import { signalGroup } from '../../processes/marked.ts';
import { CANNOT_START } from '../../sandbox/rules.ts';
import { printable } from '../../text/printable.ts';
import type { Emit, TurnOutcome, TurnRequest } from '../agent.ts';
import { failed } from './outcomes.ts';
import { LINE_LIMIT_MEGABYTES, splitLines } from './split-lines.ts';

/** How long an agent may take to exit by itself once its turn is over, and then once it is signalled. */
const EXIT_GRACE_MS = 3000;
const KILL_GRACE_MS = 2000;
/** A command that the agent left running can hold its pipes open for ever. */
const DRAIN_MS = 250;
const STDERR_LINES_KEPT = 12;

export interface Launch {
  args: string[];
  env: Record<string, string>;
  stopSignal?: NodeJS.Signals;
}

export interface OutputReader {
  read(line: string): void;
  readStderr?(line: string): void;
  /** What the stream amounts to once the process has ended; undefined if it broke off with no verdict. */
  finish(exit: ProcessExit): TurnOutcome | undefined | Promise<TurnOutcome | undefined>;
}

export interface ProcessExit {
  /** It exited with 0, or we stopped it. */
  ok: boolean;
  code: number | null;
  /** The last lines only. */
  stderr: string;
}

/** What a reader may do to the process that it reads. */
export type ProcessControl = Pick<AgentProcess, 'send' | 'closeInput' | 'expectExit' | 'giveUp' | 'later'>;

/** One agent CLI, for one turn, in a process group of its own. */
export class AgentProcess {
  private readonly child: ResultPromise<{ buffer: false }>;
  private readonly timers: NodeJS.Timeout[] = [];
  private readonly stderr: string[] = [];
  private state: 'working' | 'leaving' | 'signalled' | 'ended' = 'working';
  private verdict: TurnOutcome | undefined;

  constructor(
    private readonly request: TurnRequest,
    private readonly launch: Launch,
    private readonly emit: Emit,
  ) {
    const [program = '', ...leading] = request.route.command;
    // OpenCode trusts an inherited PWD over its real folder, and would work in the user's checkout.
    const env = { ...launch.env, PWD: request.cwd };
    this.child = request.start(program, [...leading, ...launch.args], { env, buffer: false });
    // An agent may exit without reading its input; its exit says what went wrong.
    this.child.stdin.on('error', () => {});
  }

  send(text: string): void {
    this.child.stdin.write(text);
  }

  closeInput(text = ''): void {
    this.child.stdin.end(text);
  }

  /** The turn is over: an agent that lingers is stopped, and that is not held against it. */
  expectExit(graceMs = EXIT_GRACE_MS): void {
    if (this.state !== 'working') return;
    this.state = 'leaving';
    this.later(graceMs, () => this.stop());
  }

  /** Ends a turn that the agent would go on retrying in vain. */
  giveUp(verdict: TurnOutcome): void {
    this.verdict ??= verdict;
    this.stop();
  }

  stop(): void {
    if (this.state === 'signalled' || this.state === 'ended') return;
    this.state = 'signalled';
    this.signalGroup(this.launch.stopSignal ?? 'SIGTERM');
    this.later(KILL_GRACE_MS, () => this.signalGroup('SIGKILL'));
  }

  /** A timer that ends with the process. */
  later(milliseconds: number, action: () => void): void {
    if (this.state !== 'ended') this.timers.push(setTimeout(action, milliseconds));
  }

  /** Feeds the reader until the process has ended. `onAbort` is for agents with a gentler way to stop. */
  async follow(reader: OutputReader, onAbort = () => this.stop()): Promise<TurnOutcome> {
    const { signal, route } = this.request;
    signal.addEventListener('abort', onAbort);
    if (signal.aborted) this.stop();
    await this.readToEnd(reader);
    signal.removeEventListener('abort', onAbort);
    const wasSignalled = this.state === 'signalled';
    this.cleanUp();
    if (this.child.pid === undefined) return cannotStart(this.request, (await this.child).cause);

    const { exitCode: code, signalCode } = this.child;
    const stderr = printable(this.stderr.join('\n'));
    if (code === 127 && stderr.startsWith(CANNOT_START))
      return cannotStart(this.request, stderr.slice(CANNOT_START.length));
    const told = await reader.finish({ ok: code === 0 || wasSignalled, code, stderr });
    const outcome = this.verdict ?? told;
    // A reply that is already paid for stands, even if its last tokens crossed a cap.
    const hasReplied = outcome?.kind === 'replied' && outcome.reply !== undefined;
    if (signal.aborted && !hasReplied) return { kind: 'stopped' };
    const ending = code === null ? `was ended by ${signalCode}` : `exited with code ${code}`;
    return outcome ?? failed('crash', `${route.provider} ${ending} before it finished.\n${stderr}`);
  }

  private async readToEnd(reader: OutputReader): Promise<void> {
    const tooLong = () => this.emit({ type: 'notice', text: `Dropped a line of over ${LINE_LIMIT_MEGABYTES} MB` });
    const readStderr = (line: string) => {
      if (this.stderr.push(line) > STDERR_LINES_KEPT) this.stderr.shift();
      reader.readStderr?.(line);
    };
    const output = splitLines((line) => reader.read(line), tooLong);
    const errors = splitLines(readStderr, tooLong);
    const alive = () => this.emit({ type: 'alive' });
    this.child.stdout.on('data', output.push).on('data', alive);
    this.child.stderr.on('data', errors.push).on('data', alive);
    const drained = new Promise((resolve) => {
      this.child.on('exit', () => this.later(DRAIN_MS, () => setImmediate(resolve)));
    });
    await Promise.race([this.child, drained]);
    output.flush();
    errors.flush();
  }

  private cleanUp(): void {
    this.state = 'ended';
    for (const timer of this.timers) clearTimeout(timer);
    for (const stream of this.child.stdio) stream?.destroy();
    this.signalGroup('SIGKILL');
  }

  private signalGroup(signal: NodeJS.Signals): void {
    if (this.child.pid !== undefined) signalGroup(this.child.pid, signal);
  }
}

function cannotStart({ route }: TurnRequest, error: unknown): TurnOutcome {
  const cause = error === 'ENOENT' || hasCode(error, 'ENOENT') ? 'it was not found' : messageOf(error);
  const fix = `Install it, or set providers.${route.provider}.command in harness.yaml`;
  return failed('missing', `Cannot start ${route.command[0]}: ${cause}. ${fix}.`);
}
