import { finishRollback } from '../change/roll-back.ts';
import type { Intent } from '../engine/intent.ts';
import type { Host } from '../engine/launch.ts';
import { runToStop } from '../engine/launch.ts';
import type { StopReason } from '../model/events.ts';
import type { Project } from '../storage/project.ts';
import { withPhone } from './with-phone.ts';

/** Runs to a stop, after rolling back any guarded change that a crash left half made. */
export async function launchRun(project: Project, intent: Intent, host: Host): Promise<StopReason | null> {
  for (const line of await finishRollback(project)) host.tell(line);
  return withPhone(project, host, (reachable) => runToStop(project, intent, reachable));
}
