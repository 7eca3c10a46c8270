// For tests in which the user works in the checkout during a run.
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { project } from './project.ts';

export const CHECKLIST = '- [ ] T1 One\n- [ ] T2 Two\n';

export const checklistProject = (settings = {}) =>
  project({ features: null, ...settings, files: { 'tasks.md': CHECKLIST, ...settings.files } });

/** On the second feature, b or T2, Lucy writes begun.txt, marks `held` and waits for `go`. */
export const HELD_ON_SECOND = {
  async lucy({ feature }, { write, mark, until }) {
    if (feature !== 'b' && feature !== 'T2') return;
    write('begun.txt', 'begun\n');
    mark('held');
    await until('go');
  },
};

export const commitOf = (place, id) => place.git('log', '-1', '--format=%H', `--grep=^Feature: ${id}$`);

/** The features that Lucy was given, once for each turn. */
export const built = (place) => place.turns('lucy').map(({ feature }) => feature);

/** Those of the features whose file is in the checkout. */
export const present = (place, ids = ['T1', 'T2']) => ids.filter((id) => existsSync(place.path(`${id}.txt`)));

/** Gives the new path, for `--project`. Commands still start in the old one, which is left empty. */
export function moveProject(place) {
  const moved = join(place.base, 'moved');
  renameSync(place.root, moved);
  mkdirSync(place.root);
  return moved;
}
