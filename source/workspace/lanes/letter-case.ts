// Where git ignores letter case, as on macOS, it does not see a rename that changes nothing else.

import { readdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { nulTerminated, settings } from '../git.ts';
import type { LaneFolder } from './folder.ts';
import { readState } from './state.ts';

interface Respelt {
  /** The file's mode and blob, as the index has them. */
  entry: string;
  inIndex: string;
  onDisk: string;
}

/** Gives the index the names that are on disk. */
export async function stageRespellings(lane: LaneFolder): Promise<void> {
  const lines = (await findRespelt(lane)).map(({ entry, inIndex, onDisk }) => ({
    removal: `${entry.replace(/^\d+/, '0')}\t${inIndex}`,
    addition: `${entry}\t${onDisk}`,
  }));
  const input = nulTerminated([...lines.map(({ removal }) => removal), ...lines.map(({ addition }) => addition)]);
  if (input !== '') await lane.git.run(['update-index', '-z', '--index-info'], { input });
}

/** Gives the files and folders the names that the index has, so that no other spelling passes for the next turn's work. */
export async function undoRespellings(lane: LaneFolder): Promise<void> {
  for (const { inIndex, onDisk } of await findRespelt(lane)) {
    const spelt = prefixesOf(onDisk);
    for (const [depth, path] of prefixesOf(inIndex).entries()) {
      const file = join(lane.top, path);
      if (!isSpeltSo(file)) renameSync(join(dirname(file), basename(spelt[depth] ?? path)), file);
    }
  }
}

async function findRespelt({ git, top, notes }: LaneFolder): Promise<Respelt[]> {
  if (!readState(notes).ignoresCase) return [];
  const unknown = await git.list([
    ...settings('core.ignoreCase=false'),
    'ls-files',
    '-z',
    '--others',
    '--exclude-standard',
  ]);
  if (unknown.length === 0) return [];
  const tracked = (await git.list(['ls-files', '-z', '--stage'])).map((line) => {
    const tab = line.indexOf('\t');
    return { entry: line.slice(0, tab), inIndex: line.slice(tab + 1) };
  });
  const byName = new Map(tracked.map((file) => [file.inIndex.toLowerCase(), file]));
  return unknown.flatMap((onDisk) => {
    const file = byName.get(onDisk.toLowerCase());
    if (!file) return [];
    const [old, now] = [prefixesOf(file.inIndex), prefixesOf(onDisk)];
    const depth = old.findIndex((path, index) => path !== now[index]);
    // A commit may hold two spellings of one folder, and the disk then has only one of them.
    const isInUse = tracked.some(({ inIndex }) => inIndex.startsWith(`${now[depth]}/`));
    return isInUse || isSpeltSo(join(top, old[depth] ?? '')) ? [] : { ...file, onDisk };
  });
}

function isSpeltSo(file: string): boolean {
  return readdirSync(dirname(file)).includes(basename(file));
}

/** `a/b` gives `a` and `a/b`. */
function prefixesOf(path: string): string[] {
  return path.split('/').map((_, index, names) => names.slice(0, index + 1).join('/'));
}
