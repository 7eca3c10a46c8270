import { randomBytes } from 'node:crypto';
import { shortHash } from '../text/names.ts';
import { endMarked } from './marked.ts';
import { startWatchdog } from './watchdog.ts';

export type Environment = Record<string, string>;

export interface Supervisor {
  /** Whatever `work` starts with the marked environment ends when `work` does, or when the runner dies. */
  supervise<T>(env: Environment, work: (markedEnv: Environment) => Promise<T>): Promise<T>;
  /** For commands that leave nothing behind: they end with the runner, at no cost of a sweep. */
  mark(env: Environment): Environment;
  close(): Promise<void>;
}

/**
 * Call this only while holding the project's lock, since it ends what earlier runners left.
 * A marker is a variable's name and not its value, so those of nested jobs and runners add up.
 */
export async function startSupervisor(home: string): Promise<Supervisor> {
  const project = `HARNESS_MARK_${shortHash(home)}_`;
  const runner = `${project}${randomBytes(6).toString('hex')}_`;
  await endMarked(project);
  const releaseWatchdog = await startWatchdog(runner);
  let jobs = 0;

  return {
    async supervise(env, work) {
      const job = `${runner}${++jobs}_JOB`;
      try {
        return await work({ ...env, [job]: '1' });
      } finally {
        await endMarked(job);
      }
    },
    mark: (env) => ({ ...env, [`${runner}ANY`]: '1' }),
    async close() {
      await endMarked(runner);
      releaseWatchdog();
    },
  };
}
