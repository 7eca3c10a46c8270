// `code "TEXT"` in a project with no board keeps its features out of sight, so that the change is all that it leaves.

import { join } from 'node:path';
import type { Project } from '../storage/project.ts';
import { createText } from '../text/write-text.ts';

export function changesBoard({ data }: Project): string {
  return join(data, 'changes.json');
}

/** Does nothing if it exists. Returns its path. */
export function createChangesBoard(project: Project): string {
  const sprints = [{ id: 'changes', name: 'Small changes', status: 'in_progress', features: [] }];
  createText(changesBoard(project), `${JSON.stringify({ sprints }, null, 2)}\n`);
  return changesBoard(project);
}
