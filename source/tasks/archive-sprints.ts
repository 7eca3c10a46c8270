import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits } from 'jsonc-parser';
import { UsageError } from '../errors.ts';
import { safeName } from '../text/names.ts';
import { oneLine } from '../text/printable.ts';
import { localTime } from '../text/quantities.ts';
import { readText } from '../text/read-text.ts';
import { changeText, writeText } from '../text/write-text.ts';
import { readBoardText } from './board-text.ts';
import { sprintPlaces } from './formats/native.ts';
import { slug } from './ids.ts';
import { type Fields, parseFields } from './json/fields.ts';
import { progressFile } from './progress.ts';
import { isOfSprint, parseProgress } from './progress-entries.ts';
import { archiveFolder, readArchives } from './read-archives.ts';
import { parseBoard } from './read-board.ts';

export interface ArchiveSummary {
  folder: string;
  sprint: string;
  name: string;
  archivedAt: string;
  features: number;
}

export function listArchives(root: string): ArchiveSummary[] {
  return readArchives(root).map(({ folder, sprint, archivedAt, ids }) => ({
    folder,
    sprint: sprint.text('id'),
    name: sprint.text('name'),
    archivedAt,
    features: ids.length,
  }));
}

/** Moves sprints, with their progress entries, to the archive, and gives their folders. */
export function archiveSprints(file: string, root: string, sprintIds: string[]): string[] {
  const { format, sprints } = parseBoard(file, root).taskFile;
  if (format !== 'native') {
    throw new UsageError(
      `Only the sprints of a native features.json can be archived, and ${file} has the format ${format}.`,
    );
  }
  const unknown = sprintIds.find((id) => !sprints.some((sprint) => sprint.id === id));
  if (unknown !== undefined) throw new UsageError(`There is no sprint ${unknown} in ${file}.`);
  return [...new Set(sprintIds)].map((id) => archiveSprint(file, root, id));
}

/** The board changes last, so that after a crash the same call finishes the job. */
function archiveSprint(file: string, root: string, id: string): string {
  return changeText(file, (found) => {
    const text = found ?? readBoardText(file);
    const top = parseFields(file, text);
    const sprint = sprintPlaces(top).get(id) ?? top.refuse(`sprint ${id} is gone`, 'Run the command again');
    const begun = readArchives(root).find((archive) => isDeepStrictEqual(archive.sprint.value, sprint.value));
    const folder = begun?.folder ?? writeArchive(root, id, top, sprint);
    moveProgress(root, folder, id);
    return { text: applyEdits(text, sprint.remove()), folder };
  }).folder;
}

function writeArchive(root: string, id: string, top: Fields, sprint: Fields): string {
  const now = localTime();
  const stamp = now.replace(/[-:]/g, '').replace(' ', '_');
  const folder = join(archiveFolder(root), `${safeName(id)}_${slug(sprint.text('name'), '_')}_${stamp}`);
  const archive = {
    project: top.get('project') ?? {},
    archived_sprint: sprint.value,
    metadata: { archived_at: now, original_sprint_id: id },
  };
  writeText(join(folder, 'features.json'), `${JSON.stringify(archive, null, 2)}\n`);
  return folder;
}

function moveProgress(root: string, folder: string, id: string): void {
  const entriesIn = (text: string) => parseProgress(text).entries.filter((entry) => isOfSprint(entry, id));
  const copy = (text: string) =>
    changeText(progressFile(folder), (found) => {
      const kept = found ?? `# Progress of ${oneLine(id)}\n\n## Sessions\n`;
      const missing = entriesIn(text).filter((entry) => !kept.includes(`\n${entry.text}\n`));
      return { text: kept + missing.map((entry) => `\n${entry.text}\n`).join('') };
    });
  if (readText(progressFile(root)) === null) {
    copy('');
    return;
  }
  changeText(progressFile(root), (found) => {
    const text = found ?? '';
    copy(text);
    const removals = entriesIn(text).map(({ start, end }) => {
      const gap = /^[\r\n]*/.exec(text.slice(end))?.[0] ?? '';
      return { offset: start, length: end + gap.length - start, content: '' };
    });
    return { text: applyEdits(text, removals) };
  });
}
