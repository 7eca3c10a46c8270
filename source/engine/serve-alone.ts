import type { Request, Response } from '../model/requests.ts';
import type { Project } from '../storage/project.ts';
import { asSavedRun, holdingLock } from './hold.ts';
import { respond } from './respond.ts';
import { Scheduler } from './scheduler.ts';
import { tidyUp } from './tidy-up.ts';

/** With no runner alive: takes the lock, and does what a runner would with the request. Null if one has just started. */
export async function serveAlone(
  project: Project,
  request: Exclude<Request, { type: 'stop' }>,
): Promise<Response | null> {
  const held = await holdingLock(project, (journal) =>
    asSavedRun(project, journal, async (runner) => {
      const response = respond(runner, request);
      if (!response.ok) return response;
      await new Scheduler(runner).drain();
      if (request.type === 'undo') await tidyUp(runner, runner.state.run?.finishedAt !== null);
      return response;
    }),
  );
  return held?.result ?? null;
}
