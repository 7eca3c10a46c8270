import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../errors.ts';
import type { Project } from './project.ts';
import { isCleaned, restoreFiles, spareFolder } from './spare.ts';

export function dataPaths({ data }: Project) {
  return {
    journal: join(data, 'journal.jsonl'),
    oldJournal: join(data, 'journal.v1.jsonl'),
    state: join(data, 'state.json'),
    receipts: join(data, 'receipts.cache'),
    transcripts: join(data, 'transcripts'),
    evidence: join(data, 'evidence'),
    inbox: join(data, 'inbox'),
    summary: join(data, 'run_summary.md'),
    finalPlan: join(data, 'plan', 'final_plan.md'),
    location: join(data, 'location.json'),
    trash: join(data, 'trash'),
  };
}

export const deskFile = ({ home }: Project) => join(home, 'desk.json');

/** Where to read the history. After a clean that is the spare, until a command that takes the lock puts it back. */
export function historyPaths(project: Project): Record<'journal' | 'state' | 'receipts', string> {
  const paths = dataPaths(project);
  const spare = existsSync(paths.journal) ? null : spareFolder(project);
  const inSpare = spare === null ? null : dataPaths({ ...project, data: spare });
  return inSpare && existsSync(inSpare.journal) ? inSpare : paths;
}

/** A running `git clean` can remove a folder just after we make it. It visits each folder once, so a retry succeeds. */
export function despiteClean<T>(write: () => T, tries = 5): T {
  try {
    return write();
  } catch (error) {
    if (tries === 1 || !hasCode(error, 'ENOENT')) throw error;
    return despiteClean(write, tries - 1);
  }
}

/** The folder ignores itself in git, all but `archived/`. With `gitignore: false` it is left for git to see. */
export function ensureDataFolder(project: Project, { gitignore = true } = {}): void {
  const { inbox, transcripts, location } = dataPaths(project);
  despiteClean(() => {
    if (isCleaned(project)) restoreFiles(project);
    // A folder that has been in use keeps the choice that was made for it.
    const isOurs = existsSync(inbox) || existsSync(location);
    mkdirSync(inbox, { recursive: true });
    mkdirSync(transcripts, { recursive: true });
    const ignoreFile = join(project.data, '.gitignore');
    if (gitignore && !isOurs && !existsSync(ignoreFile)) writeFileSync(ignoreFile, '/*\n!/archived/\n');
  });
}
