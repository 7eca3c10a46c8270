import { commitBoard } from './jobs/board.ts';
import type { Runner } from './runner.ts';
import { Scheduler } from './scheduler.ts';

/** What a runner does before it leaves. Lanes stay while a run may go on, since setting one up takes time. */
export async function tidyUp(runner: Runner, isOver: boolean): Promise<void> {
  await new Scheduler(runner).drain(({ type }) => type === 'publish');
  if (!runner.sources.boardError) await commitBoard(runner);
  if (isOver) await (await runner.tools()).workspace.removeLanes();
}
