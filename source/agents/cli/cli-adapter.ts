import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Adapter, Emit, TurnOutcome, TurnRequest } from '../agent.ts';
import { failed } from './outcomes.ts';

/** Saves a file that lasts as long as the turn, outside the lane, and gives its path. */
export type SaveFile = (name: string, content: string) => string;

type RunTurn = (request: TurnRequest, emit: Emit, save: SaveFile) => Promise<TurnOutcome>;

/** What every agent that is a program needs around its turn. */
export function cliAdapter(runTurn: RunTurn): Adapter {
  return {
    async run(request, emit) {
      // If the caller cannot take an event, say for a full disk, the agent is stopped and the caller gets its error back.
      const fault = new AbortController();
      const signal = AbortSignal.any([request.signal, fault.signal]);
      const guardedEmit: Emit = (event) => {
        try {
          emit(event);
        } catch (error) {
          fault.abort(error);
        }
      };
      const outcome = refuse(request) ?? (await runWithFiles(runTurn, { ...request, signal }, guardedEmit));
      fault.signal.throwIfAborted();
      return outcome;
    },
  };
}

async function runWithFiles(runTurn: RunTurn, request: TurnRequest, emit: Emit): Promise<TurnOutcome> {
  let folder: string | undefined;
  const save: SaveFile = (name, content) => {
    folder ??= mkdtempSync(join(tmpdir(), 'harness-turn-'));
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  try {
    return await runTurn(request, emit, save);
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

function refuse({ route, env, signal }: TurnRequest): TurnOutcome | undefined {
  if (signal.aborted) return { kind: 'stopped' };
  if (route.tokenEnv !== null && !env[route.tokenEnv]) {
    return failed('login', `${route.tokenEnv} is not set. Export the credential for ${route.provider} in it.`);
  }
  return undefined;
}
