import { existsSync } from 'node:fs';
import { lackOfRoom } from '../../workspace/disk-room.ts';
import type { Runner } from '../runner.ts';
import { commitMessage, workOf } from './lookups.ts';

/** Puts what is in the lane on the feature's branch. */
export async function saveWork(runner: Runner, key: string, laneNumber: number): Promise<void> {
  const { workspace } = await runner.tools();
  const { branch, base } = workOf(runner, key);
  const lane = workspace.lane(laneNumber);
  if (!existsSync(lane.directory)) return;
  try {
    const commit = await lane.save(base, commitMessage(runner, key));
    runner.record({ type: 'work_saved', key, commit });
    await workspace.setBranch(branch, commit);
  } catch (error) {
    // The lane holds the only copy, so it must not pass to another feature. Resuming saves it.
    const lack = lackOfRoom(runner.project.root, runner.project.home);
    throw lack ? runner.halt(lack) : error;
  }
}
