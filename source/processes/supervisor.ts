import { randomBytes, randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { shortHash } from '../text/names.ts';
import { recordGroup, takeRecordedGroups } from './groups.ts';
import { endGroups, endMarked, MARKER_PREFIX } from './marked.ts';
import { groupListeners, type NewGroup } from './start.ts';
import { startWatchdog } from './watchdog.ts';

export type Environment = Record<string, string>;

export interface Supervisor {
  /** Whatever `work` starts with the marked environment ends when `work` does, or when the runner dies. */
  supervise<T>(env: Environment, work: (markedEnv: Environment) => Promise<T>): Promise<T>;
  /**
   * Marks a command that leaves no process behind. It still ends with the runner, but costs no search of the processes.
   */
  mark(env: Environment): Environment;
  close(): Promise<void>;
}

/**
 * Call this only while holding the project's lock, since it ends what earlier runners left.
 * A marker is a variable's name and not its value, so those of nested jobs and runners add up.
 */
export async function startSupervisor(home: string): Promise<Supervisor> {
  const project = `${MARKER_PREFIX}${shortHash(home)}_`;
  const runner = `${project}${randomBytes(6).toString('hex')}_`;
  await Promise.all([endGroups(takeRecordedGroups(home)), endMarked(project)]);
  const watchdog = await startWatchdog(runner);
  let jobs = 0;

  /** A group reaches the processes whose marker cannot be seen. It is forgotten at its end, as its number is reused. */
  async function trackGroup({ leader, ended }: NewGroup): Promise<void> {
    const unwatch = watchdog.watchGroup(leader);
    const removeRecord = recordGroup(home, leader);
    await Promise.allSettled([ended]);
    unwatch();
    removeRecord();
  }

  return {
    async supervise(env, work) {
      const job = `${runner}${++jobs}_JOB`;
      const onGroup = (group: NewGroup) => job in group.env && void trackGroup(group);
      groupListeners.add(onGroup);
      try {
        return await work({ ...env, [job]: '1' });
      } finally {
        groupListeners.delete(onGroup);
        await endMarked(job);
      }
    },
    mark: (env) => ({ ...env, [`${runner}ANY`]: '1' }),
    async close() {
      await endMarked(runner);
      watchdog.release();
    },
  };
}

/** For work outside a run. The supervisor has a name of its own, so it leaves a live runner's processes alone. */
export async function withOwnSupervisor<T>(work: (supervisor: Supervisor) => Promise<T>): Promise<T> {
  const supervisor = await startSupervisor(join(tmpdir(), randomUUID()));
  try {
    return await work(supervisor);
  } finally {
    await supervisor.close();
  }
}
