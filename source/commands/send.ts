import { outcomeOf, submit } from '../client/send.ts';
import { readStanding } from '../client/snapshot.ts';
import { HarnessError, UsageError } from '../errors.ts';
import type { RunRequest } from '../model/requests.ts';
import { nextCommand } from '../reports/run-status.ts';
import { lockHolder } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import { tell } from './terminal.ts';

export function refuseInsideTurn(): void {
  if (process.env.HARNESS_PERSONA)
    throw new UsageError("This is refused from inside an agent's turn: only the user steers a run.");
}

/** A request from the command line. */
export async function steer(project: Project, request: RunRequest): Promise<void> {
  refuseInsideTurn();
  const response = await submit(project, request);
  if (!response.ok) throw new UsageError(response.message);
  const { ok, message } = await outcomeOf(project, request, response);
  if (!ok) throw new HarnessError(message);
  tell(message);
  // A comment that became a follow-up feature has been told already which command builds it.
  const leavesWork =
    ['answer', 'retry', 'drop'].includes(request.type) || (request.type === 'comment' && !response.features);
  if (!leavesWork || lockHolder(project.home) !== null) return;
  const { state, board } = await readStanding(project);
  tell(`Nothing is running. Next: ${nextCommand(state, board, false)}`);
}
