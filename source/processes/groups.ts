import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../errors.ts';
import { startTimeOf } from './identity.ts';

// Each running job's process group has a file, named after its leader's pid, that holds the leader's start time.
const folderIn = (home: string) => join(home, 'groups');

/** Leaves the next runner a record of the group. The returned function removes it. */
export function recordGroup(home: string, leader: number): () => void {
  const file = join(folderIn(home), String(leader));
  // The supervisor of work outside a run has a home that does not exist, since no later runner will look there.
  if (!existsSync(home)) return () => {};
  try {
    mkdirSync(folderIn(home), { recursive: true });
    writeFileSync(file, startTimeOf(leader) ?? '');
  } catch (error) {
    // The record matters only if the watchdog dies with the runner, so a full disk need not fail the job.
    if (error instanceof Error && 'syscall' in error) return () => {};
    throw error;
  }
  return () => rmSync(file, { force: true });
}

/** Removes the records, and gives the groups whose leader still lives. Any other pid may be a stranger's by now. */
export function takeRecordedGroups(home: string): number[] {
  const folder = folderIn(home);
  try {
    const isSameLeader = (name: string) => startTimeOf(Number(name)) === readFileSync(join(folder, name), 'utf8');
    const leaders = readdirSync(folder)
      .filter(isSameLeader)
      .map(Number)
      .filter((pid) => pid > 1);
    rmSync(folder, { recursive: true, force: true });
    return leaders;
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  }
}
