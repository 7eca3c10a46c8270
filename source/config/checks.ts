import { detectChecks } from '../checks/detect-gates.ts';
import { detectStart } from '../checks/detect-start.ts';
import type { Gate } from '../model/gates.ts';
import type { Project } from '../storage/project.ts';
import type { Config } from './schema.ts';

export interface Checks {
  setup: string | null;
  gates: Gate[];
  start: string | null;
}

/** Each as configured, else as detected. An empty command or list of gates means none. */
export function checksOf(project: Project, config: Config): Checks {
  const { setup, gates } = config;
  const start = (config.start ?? detectStart(project.root))?.trim() || null;
  if (setup !== undefined && gates) return { setup: setup.trim() || null, gates, start };
  const detected = detectChecks(project.root);
  return { setup: (setup ?? detected.setup)?.trim() || null, gates: gates ?? detected.gates, start };
}
