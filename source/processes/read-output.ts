// Runs the many short git commands without execa, which spends three milliseconds on each: more than most of them take.

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { messageOf } from '../errors.ts';
import type { Environment } from './supervisor.ts';

interface Options {
  cwd: string;
  /** The whole environment. */
  env: Environment;
  input: string | Uint8Array | undefined;
  encoding: BufferEncoding;
  /** Output past this many characters is cut off. */
  limit: number;
}

interface Output {
  stdout: string;
  stderr: string;
  isCut: boolean;
  /** Null if it exited with 0. */
  failure: string | null;
}

/** Runs a program in a process group of its own, so that Ctrl-C reaches only us. */
export async function readOutput(program: string, args: string[], options: Options): Promise<Output> {
  const { cwd, env, input } = options;
  try {
    const child = spawn(program, args, { cwd, env, detached: true, stdio: [input === undefined ? 'ignore' : 'pipe'] });
    // A program that does not read all of its input says so in its exit code.
    child.stdin?.on('error', () => {}).end(input);
    const [out, error] = [collect(child.stdout, options), collect(child.stderr, { ...options, encoding: 'utf8' })];
    const failure = await failureOf(child);
    return { stdout: out.text, stderr: error.text, isCut: out.isCut, failure };
  } catch (error) {
    return { stdout: '', stderr: '', isCut: false, failure: `${program} could not start: ${messageOf(error)}` };
  }
}

async function failureOf(child: ChildProcess): Promise<string | null> {
  const [code, signal] = await once(child, 'close');
  if (signal) return `It was ended by ${signal}.`;
  return code === 0 ? null : `It exited with ${code}.`;
}

function collect(stream: Readable | null, { encoding, limit }: Options) {
  const read = { text: '', isCut: false };
  stream?.setEncoding(encoding).on('data', (chunk: string) => {
    read.text += chunk;
    if (read.text.length <= limit) return;
    Object.assign(read, { text: read.text.slice(0, limit), isCut: true });
    stream.destroy();
  });
  return read;
}
