// The scripted agent, played in the test's process and read by the real adapter of `command` agents.
import { basename } from 'node:path';
import { PassThrough } from 'node:stream';
import { json } from 'node:stream/consumers';
import { playTurn } from '../../support/scripted-turn.mjs';

export const AGENT = 'scripted-agent';

export class ScriptedAgents {
  turns = [];

  constructor(script, folder) {
    Object.assign(this, { script, folder });
  }

  /** Any other program starts as it would. */
  launcher(real) {
    const start = (program, args, options) =>
      basename(program) === AGENT ? this.#start(real, options) : real.start(program, args, options);
    return { ...real, start };
  }

  /** The adapter stops an agent with signals, so an idle shell gives the turn a process and its exit code. */
  #start(launcher, options) {
    const shell = launcher.start('/bin/sh', ['-c', 'read -r code; exit "$code"'], options);
    const control = shell.stdin.on('error', () => {});
    const ended = new AbortController();
    const { signal } = ended;
    shell.on('exit', () => ended.abort());
    shell.stdin = new PassThrough();

    const say = (stream, text) => signal.aborted || control.writableEnded || stream.emit('data', Buffer.from(text));
    const emit = (line) => void say(shell.stdout, `${JSON.stringify(line)}\n`);
    const exit = (code) => void (control.writableEnded || control.end(`${code}\n`));
    const play = async () => {
      const turn = { ...(await json(shell.stdin)), cwd: launcher.cwd, env: options.env, pid: shell.pid };
      this.turns.push(turn);
      await playTurn(turn, this.script, { folder: this.folder, emit, exit, signal });
      exit(0);
    };
    // A script that throws is an agent that crashes.
    play().catch((error) => {
      say(shell.stderr, `${error.stack}\n`);
      exit(1);
    });
    return shell;
  }
}
