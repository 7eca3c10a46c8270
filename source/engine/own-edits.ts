// Remembers whether every uncommitted edit of the board is ours. Only then may the whole file be committed.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../storage/project.ts';
import { withFile } from '../storage/read-lines.ts';
import { readBoardText } from '../tasks/board-text.ts';
import { shortHash } from '../text/names.ts';
import type { CheckoutView } from '../workspace/checkout-view.ts';

/** Stands for the hash while an edit is being made, so that a crash does not make it the user's. */
const EDITING = 'editing';

const hashOf = (file: string) => shortHash(existsSync(file) ? readBoardText(file) : '');
const noteFile = ({ home }: Project) => join(home, 'board-as-we-left-it');

export function holdsOnlyOwnEdits(project: Project, view: CheckoutView, file: string): boolean {
  const noted = withFile(noteFile(project), (descriptor) => readFileSync(descriptor, 'utf8'));
  return noted === EDITING || noted === hashOf(file) || !view.hasUncommittedEdits(file);
}

export function asOwnEdit<T>(project: Project, view: CheckoutView | null, file: string, edit: () => T): T {
  if (!view || !holdsOnlyOwnEdits(project, view, file)) return edit();
  mkdirSync(project.home, { recursive: true });
  writeFileSync(noteFile(project), EDITING);
  try {
    return edit();
  } finally {
    writeFileSync(noteFile(project), hashOf(file));
  }
}
