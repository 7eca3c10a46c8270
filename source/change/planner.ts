import { readFileSync } from 'node:fs';
import { packageFile } from '../package-files.ts';
import { type EditPlan, storedPlan } from './edit-plan.ts';
import type { Inspection } from './inspection.ts';
import { narrowedPolicy } from './path-rules.ts';
import { readPlan, saveJson } from './protocol-files.ts';

export interface Planner {
  /** For the report. */
  name: string;
  /** `onObjection` keeps the plan from being used in this run. It is still saved and checked. */
  plan(goal: string, inspection: Inspection, onObjection: (text: string) => void): Promise<EditPlan>;
}

export function filePlanner(file: string): Planner {
  return { name: `file:${file}`, plan: async () => readPlan(file) };
}

/** Saves the plan before it is checked: asking again would be paid for again, and give one that nobody has read. */
export function savingTo(file: string, planner: Planner, tell: (text: string) => void): Planner {
  return {
    name: planner.name,
    async plan(goal, inspection, onObjection) {
      const given = await planner.plan(goal, inspection, onObjection);
      const plan = { ...given, goal: given.goal || goal };
      saveJson(file, storedPlan(plan));
      tell(`Saved the plan. To use it again, pass --plan-input ${file}`);
      return plan;
    },
  };
}

export function responseContract(): string {
  return readFileSync(packageFile('source/change/planner.md'), 'utf8');
}

/** What a planner is told. Its `policy` is the manifest, with the roots that will really be enforced. */
export function planningRequest(goal: string, { workspace, rules }: Inspection) {
  const policy = { ...rules.manifest, allowedRoots: narrowedPolicy(rules).allowed_roots };
  return { protocolVersion: 1, goal, workspace, policy };
}
