import { startAgainIfLost } from '../pipeline/start/lost-work.ts';
import { recoverTurn } from '../pipeline/turns/job.ts';
import type { Services } from './scheduler.ts';
import { Scheduler } from './scheduler.ts';

/** What a runner does before it leaves. Lanes stay while a run may go on, since setting one up takes time. */
export async function tidyUp(services: Services, isOver: boolean): Promise<void> {
  await new Scheduler(services).drain((action) => action.type === 'job' && action.name === 'publish');
  if (!services.tasks.error) await services.tasks.commit();
  if (isOver) await (await services.openWorkspace()).removeLanes();
}

/** Does for a runner that died what it would have done before leaving. */
export async function recoverFromCrash(services: Services): Promise<void> {
  const { journal } = services;
  for (const step of journal.state.steps) {
    await recoverTurn(services, step).catch(async (error: unknown) => {
      if (step.feature === null || !(await startAgainIfLost(services, step.feature))) throw error;
    });
  }
  if (journal.state.run?.life.status === 'finished') await tidyUp(services, true);
  journal.record({ type: 'runner_stopped', reason: 'crashed' });
}
