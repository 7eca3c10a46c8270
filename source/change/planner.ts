import { readFileSync } from 'node:fs';
import { packageFile } from '../package-files.ts';
import type { Plan } from './plan.ts';
import { readPlan } from './protocol-files.ts';
import { narrowedPolicy } from './rules.ts';
import type { Survey } from './survey.ts';

export interface Planner {
  /** For the report. */
  name: string;
  plan(goal: string, survey: Survey, warn: (text: string) => void): Promise<Plan>;
}

export function filePlanner(file: string): Planner {
  return { name: `file:${file}`, plan: async () => readPlan(file) };
}

export function responseContract(): string {
  return readFileSync(packageFile('source/personas/prompts/planner.md'), 'utf8');
}

/** What a planner is told. Its `policy` is the manifest, with the roots that will really be enforced. */
export function planningRequest(goal: string, { workspace, rules }: Survey) {
  const policy = { ...rules.manifest, allowedRoots: narrowedPolicy(rules).allowed_roots };
  return { protocolVersion: 1, goal, workspace, policy };
}
