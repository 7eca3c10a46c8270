// The list of projects in words, for `status --all` and the TUI alike.

import stringWidth from 'string-width';
import { withTilde } from '../text/paths.ts';
import { oneLine } from '../text/printable.ts';
import { formatCounted, formatUsd } from '../text/quantities.ts';
import { describeStop } from './run-status.ts';
import type { StatusJson } from './status.ts';

export interface ReadProject {
  path: string;
  status: StatusJson;
  /** How many items need the user's eyes. */
  unseen: number;
}

interface UnreadProject {
  path: string;
  status: null;
  fault: string;
  isGone: boolean;
}

export type ListedProject = ReadProject | UnreadProject;

export type Activity =
  | ('needs you' | 'died' | 'planning' | 'coding' | 'testing' | 'waiting' | 'paused' | 'stopped' | 'done')
  | ('unreadable' | 'gone');

const AT_WORK = { idle: 'waiting', plan: 'planning', code: 'coding', test: 'testing', done: 'waiting' } as const;

export const HEADINGS = ['Project', 'State', 'Done', 'Eyes', 'Spend', 'Waits for'];
const NO_PROJECTS = 'No project has run on this machine yet.';

export function projectActivity(project: ListedProject): Activity {
  if (!project.status) return project.isGone ? 'gone' : 'unreadable';
  const { checkpoint, stop_reason, runner, phase } = project.status;
  if (checkpoint) return 'needs you';
  if (stop_reason === 'crashed') return 'died';
  if (runner === 'running') return AT_WORK[phase];
  return runner === 'stopped' && phase === 'done' ? 'done' : runner;
}

/** Lower comes first: what cannot go on without the user, what needs their eyes, what is at work, and the rest. */
export function urgencyOf(project: ListedProject): number {
  if (!project.status) return project.isGone ? 5 : 4;
  if (['needs you', 'died'].includes(projectActivity(project))) return 0;
  if (project.unseen > 0) return 1;
  return project.status.runner === 'stopped' ? 3 : 2;
}

export function describeWait(project: ListedProject): string {
  if (!project.status) return oneLine(project.fault);
  const { checkpoint, runner, phase, stop_reason, features } = project.status;
  if (checkpoint)
    return oneLine(checkpoint.kind === 'question' ? `${checkpoint.title}: ${checkpoint.detail}` : checkpoint.title);
  if (runner === 'waiting') return 'An agent cannot be called yet';
  return runner === 'stopped' && phase !== 'done' && stop_reason ? describeStop(stop_reason, features.blocked) : '';
}

export function shortPath(path: string): string {
  return oneLine(withTilde(path));
}

/** One for each heading after the first. */
export function cellsOf(project: ListedProject): string[] {
  if (!project.status) return [projectActivity(project), '', '', '', describeWait(project)];
  const { features, usage } = project.status;
  return [
    projectActivity(project),
    `${features.completed}/${features.total}`,
    project.unseen > 0 ? String(project.unseen) : '',
    [formatCounted(usage), ...(usage.usd === null ? [] : [formatUsd(usage.usd)])].join(' '),
    describeWait(project),
  ];
}

export function tabulateProjects(projects: ListedProject[]): string {
  if (projects.length === 0) return NO_PROJECTS;
  const rows = [HEADINGS, ...projects.map((project) => [shortPath(project.path), ...cellsOf(project)])];
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((row) => stringWidth(row[column] ?? ''))));
  const lineOf = (row: string[]) =>
    row.map((cell, column) => cell + ' '.repeat((widths[column] ?? 0) - stringWidth(cell))).join('  ');
  return rows.map((row) => lineOf(row).trimEnd()).join('\n');
}
