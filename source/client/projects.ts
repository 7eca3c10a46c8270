// Every project that has run on this machine. Reading a board costs milliseconds, so each project's entry is cached
// in its state folder for as long as the files that it came from are unchanged.

import { existsSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf } from '../errors.ts';
import { type ListedProject, type ReadProject, urgencyOf } from '../reports/project-list.ts';
import { stampOf } from '../storage/follow-file.ts';
import { type KnownProject, knownProjects } from '../storage/known-projects.ts';
import { lockHolder } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import { BUILD_HASH } from '../storage/state-cache.ts';
import { shortHash } from '../text/names.ts';

/** A project that has gone may be on a disk that comes back, so it is only left out, and only after this long. */
const GONE_MILLISECONDS = 7 * 24 * 60 * 60 * 1000;
/** A file's time is coarse, so one that changed this shortly before a reading may have changed during it. */
const SETTLED_MILLISECONDS = 20;

interface Cache {
  seal: string;
  files: string[];
  entry: ReadProject | null;
}

/** Those that need the user come first, and then the most recently used. */
export async function listProjects(): Promise<ListedProject[]> {
  const listed: ListedProject[] = [];
  for (const project of knownProjects().sort((one, other) => other.usedAt - one.usedAt)) {
    const entry = await entryOf(project);
    if (entry) listed.push(entry);
  }
  return listed.sort((one, other) => urgencyOf(one) - urgencyOf(other));
}

async function entryOf(project: KnownProject): Promise<ListedProject | null> {
  const { root: path, usedAt } = project;
  try {
    // A link that was left in its place leads to a project with another lock.
    if (existsSync(path) && realpathSync.native(path) === path) {
      const pid = lockHolder(project.home);
      return (readCache(project, pid) ?? (await refreshCache(project, pid))).entry;
    }
    const fault = 'It was moved or deleted';
    return Date.now() - usedAt < GONE_MILLISECONDS ? { path, status: null, fault, isGone: true } : null;
  } catch (error) {
    return { path, status: null, fault: messageOf(error).replaceAll(`${path}/`, ''), isGone: false };
  }
}

const cacheFile = ({ home }: Project) => join(home, 'listing.json');

function sealOf({ files, entry }: Omit<Cache, 'seal'>, pid: number | null): string {
  return shortHash(JSON.stringify([manifest.version, BUILD_HASH, pid, stampOf(files), entry]));
}

/** The seal covers the cache's own text, so one that is torn or garbled is not believed. */
function readCache(project: Project, pid: number | null): Cache | null {
  try {
    const cache: Cache = JSON.parse(readFileSync(cacheFile(project), 'utf8'));
    return cache.seal === sealOf(cache, pid) ? cache : null;
  } catch {
    return null;
  }
}

async function refreshCache(project: Project, pid: number | null): Promise<Omit<Cache, 'seal'>> {
  const { readProjectEntry } = await import('./project-entry.ts');
  const settledBy = Date.now() - SETTLED_MILLISECONDS;
  const read = await readProjectEntry(project, pid);
  const seal = sealOf(read, pid);
  try {
    if (read.files.every((file) => (statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0) < settledBy))
      writeFileSync(cacheFile(project), JSON.stringify({ seal, ...read }));
  } catch {
    // Where nothing can be written, the project is read each time.
  }
  return read;
}
