import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import { type Supervisor, startSupervisor } from '../processes/supervisor.ts';
import type { Project } from '../storage/project.ts';
import { changeFolder } from './undo-log.ts';

/** What every part of one `change` or `verify` works with. */
export interface ChangeContext {
  project: Project;
  config: Config;
  signal: AbortSignal;
  /** A line of progress for the user. */
  tell(text: string): void;
}

/** Whatever `work` starts under this supervisor ends with it, or with this process. */
export async function supervised<T>(project: Project, work: (supervisor: Supervisor) => Promise<T>): Promise<T> {
  // A name of our own, since a supervisor begins by ending what bears its name, and a run may be under way.
  const supervisor = await startSupervisor(join(changeFolder(project), String(process.pid)));
  try {
    return await work(supervisor);
  } finally {
    await supervisor.close();
  }
}
