import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TRAITS } from '../../config/traits.ts';
import type { Adapter, Emit, TurnOutcome, TurnRequest } from '../agent.ts';
import { cannotStart } from './agent-process.ts';
import { failed } from './outcomes.ts';

/** Saves a file that lasts as long as the turn, outside the lane, and gives its path. */
export type SaveFile = (name: string, content: string) => string;

/** What every agent that is a program needs around its turn. */
export function cliAdapter(run: (request: TurnRequest, emit: Emit, save: SaveFile) => Promise<TurnOutcome>): Adapter {
  return {
    async run(request, emit) {
      const refusal = refuse(request);
      if (refusal) return refusal;
      let folder: string | undefined;
      try {
        return await run(request, emit, (name, content) => {
          folder ??= mkdtempSync(join(tmpdir(), 'harness-turn-'));
          writeFileSync(join(folder, name), content);
          return join(folder, name);
        });
      } catch (error) {
        // Node throws some failures to start, such as ENOTDIR and E2BIG, and emits the others.
        if (error instanceof Error && 'syscall' in error && error.syscall === 'spawn')
          return cannotStart(request, error);
        throw error;
      } finally {
        if (folder) rmSync(folder, { recursive: true, force: true });
      }
    },
  };
}

function refuse({ route, env, sandbox, signal }: TurnRequest): TurnOutcome | undefined {
  if (signal.aborted) return { kind: 'stopped' };
  if (sandbox && !TRAITS[route.agent].sandbox) {
    const mend = 'Choose a provider that has one, or set sandbox: false';
    return failed('missing', `sandbox is true, but ${route.provider} has no sandbox. ${mend}.`);
  }
  if (route.tokenEnv !== null && !env[route.tokenEnv]) {
    return failed('login', `${route.tokenEnv} is not set. Export the credential for ${route.provider} in it.`);
  }
  return undefined;
}
