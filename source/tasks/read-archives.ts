import { join } from 'node:path';
import { FileError } from '../errors.ts';
import { DATA_FOLDER } from '../storage/project.ts';
import { foldersIn, readText } from '../text/read-text.ts';
import { type Fields, parseFields } from './json/fields.ts';
import { readItemState } from './status-words.ts';

export interface Archive {
  folder: string;
  sprint: Fields;
  archivedAt: string;
  ids: string[];
  /** Ids of the features that were completed when they were archived. */
  completed: string[];
}

export function archiveFolder(root: string): string {
  return join(root, DATA_FOLDER, 'archived');
}

/** A damaged archive is passed over: it must not keep the live board from opening. */
export function readArchives(root: string): Archive[] {
  return foldersIn(archiveFolder(root)).flatMap((folder) => {
    const file = join(folder, 'features.json');
    try {
      const top = parseFields(file, readText(file) ?? '{}');
      const sprint = top.child('archived_sprint');
      const features = sprint.child('features').objects();
      const ids = features.map((feature) => feature.text('id'));
      const completed = features
        .filter((feature) => readItemState(feature.text('status')).status === 'completed')
        .map((feature) => feature.text('id'));
      return sprint.value
        ? [{ folder, sprint, ids, completed, archivedAt: top.child('metadata').text('archived_at') }]
        : [];
    } catch (error) {
      if (error instanceof FileError) return [];
      throw error;
    }
  });
}

/** The ids of all archived features. */
export function archivedIds(root: string): string[] {
  return readArchives(root).flatMap(({ ids }) => ids.filter(Boolean));
}

/** The archived ids that meet a dependency. */
export function completedArchivedIds(root: string): string[] {
  return readArchives(root).flatMap(({ completed }) => completed);
}
