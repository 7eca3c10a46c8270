// Questions to an agent's CLI about its own set-up. None of them reaches a model.

import type { z } from 'zod';
import { runBlocking, startProcess } from '../../processes/start.ts';
import type { TurnRequest } from '../agent.ts';
import { parseLine } from './json.ts';

const PATIENCE_MS = 10_000;

export type Cli = Pick<TurnRequest, 'route' | 'env' | 'cwd'>;

/** What a subcommand prints; nothing if the CLI cannot be started. */
export function outputOf({ route, env, cwd }: Cli, args: string[]): { stdout: string; stderr: string } {
  const [program = '', ...leading] = route.command;
  const options = { cwd, env, stdin: 'ignore', timeout: PATIENCE_MS, killSignal: 'SIGKILL' } as const;
  const { stdout = '', stderr = '' } = runBlocking(program, [...leading, ...args], options);
  return { stdout, stderr };
}

/** Sends lines of JSON, and gives the first line of the answer that fits the schema. */
export async function answerOf<T extends z.ZodType>(
  { route, env, cwd }: Cli,
  args: string[],
  lines: object[],
  schema: T,
) {
  const [program = '', ...leading] = route.command;
  const child = startProcess(program, [...leading, ...args], { cwd, env, timeout: PATIENCE_MS });
  child.stdin.on('error', () => {}).write(lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  let answer: z.output<T> | undefined;
  for await (const line of child) {
    answer ??= parseLine(schema, line);
    // The input stays open until the answer has come, because Codex exits at its end and leaves questions unanswered.
    if (answer !== undefined) child.stdin.end();
  }
  return answer;
}
