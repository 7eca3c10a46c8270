// Takes back what a run of the tests did to the files that git ignores.

import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  type Stats,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { isInstalled } from '../workspace/generated-files.ts';
import { staysInside } from '../workspace/lanes/local-files.ts';
import { TRACE_FOLDER } from './trace.ts';

/** Past this, a file that a test changes stays changed. */
const MOST_KEPT_BYTES = 64 * 2 ** 20;

/** Both take the paths that `git status` lists as ignored. Dependencies and compilers' caches are left alone. */
export function rememberIgnored(top: string, ignored: string[]): (ignoredNow: string[]) => void {
  let room = MOST_KEPT_BYTES;
  const kept = new Map<string, { stats: Stats; bytes: Buffer | null }>();
  for (const [path, stats] of entriesUnder(top, ignored)) {
    const fits = stats.isFile() && stats.size <= room;
    if (fits) room -= stats.size;
    kept.set(path, { stats, bytes: fits ? readFileSync(join(top, path)) : null });
  }
  return (ignoredNow) => {
    const now = new Map(entriesUnder(top, ignoredNow));
    for (const path of now.keys()) if (!kept.has(path)) rmSync(join(top, path), { recursive: true, force: true });
    for (const [path, { stats, bytes }] of kept) {
      const [file, found] = [join(top, path), now.get(path)];
      const isSame = found?.size === stats.size && Math.abs(found.mtimeMs - stats.mtimeMs) < 1;
      if (!bytes || isSame || !staysInside(top, dirname(file))) continue;
      rmSync(file, { recursive: true, force: true });
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, bytes, { mode: stats.mode });
      // A build must not take its old output for newer than the source.
      utimesSync(file, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    }
  };
}

function* entriesUnder(top: string, paths: string[]): Generator<[string, Stats]> {
  for (const listed of paths) {
    const path = listed.replace(/\/$/, '');
    const isLeftAlone = isInstalled(`${path}/`) || /(^|\/)(target|venv|vendor)$/.test(path) || isTrace(path);
    const stats = isLeftAlone ? undefined : lstatSync(join(top, path), { throwIfNoEntry: false });
    if (!stats) continue;
    yield [path, stats];
    const names = stats.isDirectory() ? readdirSync(join(top, path)) : [];
    yield* entriesUnder(
      top,
      names.map((name) => `${path}/${name}`),
    );
  }
}

export function isTrace(path: string): boolean {
  return path.split('/').includes(TRACE_FOLDER);
}
