import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { RunOptions } from '../model/options.ts';
import { mapPaths } from '../model/options.ts';
import type { Run, State } from '../model/state.ts';
import { historyPaths } from '../storage/data-folder.ts';
import { lockHolder } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import type { CachedState } from '../storage/state-cache.ts';
import { readStateCache, writeStateCache } from '../storage/state-cache.ts';

/** Replaying less journal than this takes a few milliseconds, which is no reason for a reader to write. */
const WORTH_CACHING_BYTES = 100_000;

/** The cached state and whatever the journal has gained since. The pipeline is loaded only if it has gained something. */
export async function loadHistory(project: Project): Promise<CachedState> {
  const cached = readStateCache(project);
  const size = statSync(historyPaths(project).journal, { throwIfNoEntry: false })?.size ?? 0;
  if (size === cached.offset) return cached;
  const { replay } = await import('./replay.ts');
  const history = replay(project, cached);
  if (history.offset - cached.offset > WORTH_CACHING_BYTES && lockHolder(project.home) === null) {
    try {
      writeStateCache(project, history);
    } catch {
      // A project that we may only read is replayed each time.
    }
  }
  return history;
}

/** A run's flags with whole paths. The state names files from the project's root, so it can be moved or copied. */
export function optionsIn({ root }: Project, { options }: Run): RunOptions {
  return mapPaths(options, (path) => resolve(root, path));
}

/** The latest run's flags, for commands that look or tidy. A file that has gone since gives way to the default. */
export function latestOptions(project: Project, { run }: State): Partial<RunOptions> {
  if (!run) return {};
  const options = optionsIn(project, run);
  const ifThere = (file: string | null) => (file !== null && existsSync(file) ? file : null);
  return { ...options, board: ifThere(options.board), configFile: ifThere(options.configFile) };
}
