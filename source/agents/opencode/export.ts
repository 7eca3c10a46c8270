import { closeSync, openSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { addUsage, NO_USAGE } from '../../model/usage.ts';
import { openFile } from '../../processes/start.ts';
import type { TurnRequest } from '../agent.ts';
import type { SaveFile } from '../cli/cli-adapter.ts';
import { listOf, parseLine } from '../cli/json.ts';
import { tokensSchema } from './protocol.ts';

const TIMEOUT_MS = 60_000;

const message = z.object({ time: z.object({ created: z.number() }), tokens: tokensSchema, cost: z.number().catch(0) });
const conversation = z.object({ messages: listOf(z.object({ info: message })) });

/** What `opencode export` says that a conversation has spent since a time. The route's command is `… acp`. */
export async function exportedSpend(
  { route, cwd, env, start }: TurnRequest,
  session: string,
  since: number,
  save: SaveFile,
) {
  const words = [...route.command, ...route.args];
  const [program, ...leading] = words.slice(0, Math.max(0, words.indexOf('acp')));
  // The export goes to a file, because OpenCode can exit before a pipe has taken a long one.
  const file = save('export.json', '');
  if (program !== undefined) {
    const output = openSync(file, 'w');
    const child = start(program, [...leading, 'export', '--pure', session], {
      env: { ...env, PWD: cwd },
      detached: false,
      stdio: ['ignore', openFile(output), 'ignore'],
      timeout: TIMEOUT_MS,
      killSignal: 'SIGKILL',
    });
    closeSync(output);
    await child;
  }
  const messages = parseLine(conversation, readFileSync(file, 'utf8'))?.messages ?? [];
  const ours = messages.map(({ info }) => info).filter(({ time }) => time.created >= since);
  return {
    usage: ours.map(({ tokens }) => tokens).reduce(addUsage, NO_USAGE),
    usd: ours.reduce((sum, { cost }) => sum + cost, 0),
  };
}
