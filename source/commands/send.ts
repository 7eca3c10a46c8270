import { setTimeout as sleep } from 'node:timers/promises';
import { HarnessError, UsageError } from '../errors.ts';
import type { Request, Response } from '../model/requests.ts';
import { postRequest } from '../storage/inbox.ts';
import { loadState } from '../storage/load-state.ts';
import { lockHolder } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import { nextCommand } from '../workflow/standing.ts';
import { readProjectStatus } from './overview.ts';
import { tell } from './terminal.ts';

const POLL_MILLISECONDS = 50;

export function refuseInsideTurn(): void {
  if (process.env.HARNESS_PERSONA)
    throw new UsageError("This is refused from inside an agent's turn: only the user steers a run.");
}

/** Hands the request to the runner, or handles it here if none is alive. Resolves once it has taken effect. */
export async function send(project: Project, request: Request): Promise<Response> {
  return outcomeOf(project, request, await deliver(project, request));
}

async function deliver(project: Project, request: Request): Promise<Response> {
  const holder = lockHolder(project.home);
  let response = await postRequest(project, request);
  if (request.type === 'stop') {
    while (holder !== null && lockHolder(project.home) === holder) await sleep(POLL_MILLISECONDS);
    return {
      ok: true,
      message: holder === null ? 'Nothing is running.' : 'Stopped and saved. `harness resume` goes on.',
    };
  }
  while (response === null) {
    const { serveAlone } = await import('../engine/serve-alone.ts');
    response = (await serveAlone(project, request)) ?? (await postRequest(project, request));
  }
  return response;
}

/** Only an undo has work left to do once it is accepted. */
async function outcomeOf(project: Project, request: Request, accepted: Response): Promise<Response> {
  if (request.type !== 'undo' || !accepted.ok) return accepted;
  for (;;) {
    const isAlive = lockHolder(project.home) !== null;
    const { undo, undoFailure } = (await loadState(project)).state;
    if (undoFailure !== null) return { ok: false, message: `Nothing was changed. ${undoFailure}` };
    if (undo === null) return { ok: true, message: accepted.message.replace('Undoing', 'Reverted and reopened') };
    if (!isAlive)
      return { ok: false, message: 'The runner stopped before the undo ended. `harness resume` finishes it.' };
    await sleep(4 * POLL_MILLISECONDS);
  }
}

/** A request from the command line. */
export async function steer(project: Project, request: Request): Promise<void> {
  refuseInsideTurn();
  const response = await deliver(project, request);
  if (!response.ok) throw new UsageError(response.message);
  const { ok, message } = await outcomeOf(project, request, response);
  if (!ok) throw new HarnessError(message);
  tell(message);
  if (!['answer', 'retry'].includes(request.type) || lockHolder(project.home) !== null) return;
  const { state, board } = await readProjectStatus(project, {});
  tell(`Nothing is running. Next: ${nextCommand(state, board, false)}`);
}
