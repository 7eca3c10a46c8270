import { randomBytes } from 'node:crypto';
import { plural } from '../text/quantities.ts';
import type { WorkspaceSummary } from './inspection.ts';

export interface VerificationResult {
  /** `build` or `test` for a .NET step, and `gate` for a gate, whose name is then in `project`. */
  kind: string;
  project: string;
  /** -1 if it timed out or was killed. */
  exitCode: number;
  durationSeconds: number;
  output: string;
}

export interface ChangeReport {
  runId: string;
  startedAtUtc: string;
  finishedAtUtc: string | null;
  goal: string;
  workspace: WorkspaceSummary | null;
  status: 'planned' | 'applied' | 'rolled-back' | 'failed-kept' | 'failed';
  planner: string;
  summary: string;
  changedFiles: string[];
  verification: VerificationResult[];
  diagnostics: string[];
}

/** It says `failed` until something better has happened. */
export function startReport(goal: string): ChangeReport {
  return {
    runId: randomBytes(6).toString('hex'),
    startedAtUtc: new Date().toISOString(),
    finishedAtUtc: null,
    goal,
    workspace: null,
    status: 'failed',
    planner: '',
    summary: '',
    changedFiles: [],
    verification: [],
    diagnostics: [],
  };
}

export function describeChangeEnd({ status, changedFiles, summary }: ChangeReport): string {
  const files = plural(changedFiles.length, 'file');
  const ends: Record<ChangeReport['status'], string> = {
    planned:
      changedFiles.length > 0 ? `Planned a change to ${files}. Nothing was applied.` : `The plan is empty. ${summary}`,
    applied: `Applied the change to ${files}.`,
    'rolled-back': 'The change was rolled back.',
    'failed-kept': `Kept the change to ${files}, as --keep-failed asks.`,
    failed: 'The change was not applied.',
  };
  return ends[status].trim();
}
