import { detectChecks } from '../checks/detect-gates.ts';
import type { Gate } from '../model/gates.ts';
import type { Project } from '../storage/project.ts';
import type { Config } from './schema.ts';

export interface Checks {
  setup: string | null;
  gates: Gate[];
}

/** Each of the two as configured, else as detected. An empty `setup` or list of gates means none. */
export function checksOf(project: Project, config: Config): Checks {
  const { setup, gates } = config;
  if (setup !== undefined && gates) return { setup: setup.trim() || null, gates };
  const detected = detectChecks(project.root);
  return { setup: (setup ?? detected.setup)?.trim() || null, gates: gates ?? detected.gates };
}
