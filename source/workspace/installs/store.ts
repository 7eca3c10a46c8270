// Keeps each unpacked lock file, where no lane may write. Beside that original lie the spare copies that lanes have
// handed back, since mending one is far quicker than deleting it and making another.

import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { HarnessError } from '../../errors.ts';
import { despiteReadOnly, removeTree } from '../../storage/remove-tree.ts';
import type { Removable } from '../workspace.ts';
import { type CopyOptions, copyPaths, pathsInFolders, type Stamps, stampTrees } from './copy.ts';

const RECORD = 'record.json';
const ORIGINAL = 'original';
const SPARE = 'spare-';

/** Paths are from the top of a lane. */
const copySchema = z.object({
  key: z.string(),
  /** Its `node_modules` folders. */
  folders: z.array(z.string()),
  /** The stamp of each entry in those folders, from when it was copied. */
  stamps: z.record(z.string(), z.string()),
});
const installSchema = copySchema.extend({
  bytes: z.number(),
  /** The packages whose scripts have not been run. */
  scripted: z.array(z.string()),
  /** The lock file as the install left it, if it changed that. */
  lock: z.string().nullable(),
});
type Copy = z.infer<typeof copySchema>;
export type Install = z.infer<typeof installSchema>;

export interface Store {
  folder: string;
  /** Whoever does not hold the project's lock may only copy from it. */
  isWritable: boolean;
}

function readJson<T>(schema: z.ZodType<T>, file: string): T | null {
  return (existsSync(file) && schema.safeParse(parse(readFileSync(file, 'utf8'))).data) || null;
}

export function readCopy(file: string): Copy | null {
  return readJson(copySchema, file);
}

export function writeRecord(file: string, record: Copy): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileAtomic.sync(file, JSON.stringify(record), { fsync: false });
}

export function findInstall(store: Store, key: string): Install | null {
  return readJson(installSchema, join(store.folder, key, RECORD));
}

/** Stores what has just been unpacked under `top`. The record comes last, so a crash leaves nothing that counts. */
export async function saveInstall(
  store: Store,
  top: string,
  facts: Omit<Install, 'stamps' | 'bytes'>,
  options: CopyOptions,
): Promise<void> {
  if (!store.isWritable) return;
  const { key } = facts;
  const [original, paths] = [join(store.folder, key, ORIGINAL), pathsInFolders(top, facts.folders)];
  await removeTree(dirname(original));
  mkdirSync(dirname(original), { recursive: true, mode: 0o700 });
  try {
    await copyPaths(paths, { from: top, to: original }, options);
    writeRecord(join(store.folder, key, RECORD), { ...facts, ...stampTrees(original, paths) });
  } catch (error) {
    await removeTree(dirname(original));
    throw error;
  }
}

/** Fills `top`, which must lack the install's folders. */
export async function takeCopy(store: Store, top: string, install: Install, options: CopyOptions): Promise<Stamps> {
  const { key } = install;
  const original = join(store.folder, key, ORIGINAL);
  const kept = store.isWritable ? await takeSpare(join(store.folder, key), top) : {};
  const missing = Object.keys(install.stamps).filter((path) => !Object.hasOwn(kept, path));
  const { stamps } = stampTrees(original, missing);
  if (missing.some((path) => stamps[path] !== install.stamps[path]))
    throw new HarnessError('Something has changed them.');
  await copyPaths(missing, { from: original, to: top }, options);
  if (store.isWritable) utimesSync(join(store.folder, key, RECORD), new Date(), new Date());
  return { ...kept, ...stampTrees(top, missing).stamps };
}

/** Returns the entries that came from a spare, and are still as they were copied. */
async function takeSpare(entry: string, top: string): Promise<Stamps> {
  const spare = sparesIn(entry).find((folder) => existsSync(join(folder, RECORD)));
  const copy = spare && readCopy(join(spare, RECORD));
  if (!spare || !copy || !isOnOneDisk(spare, top)) return {};
  // Nothing is awaited until it is out of the way, so two lanes cannot take the same one.
  renameSync(join(spare, RECORD), join(spare, 'taken'));
  moveFolders(copy.folders, spare, top);
  await removeTree(spare);
  return dropTouched(top, copy);
}

/** Moves a lane's copy into the store, less all that has been written to it. On another disk it stays where it is. */
export async function handBack(store: Store, top: string, copy: Copy): Promise<void> {
  const { key } = copy;
  if (!store.isWritable || findInstall(store, key) === null || !isOnOneDisk(store.folder, top)) return;
  const spare = mkdtempSync(join(store.folder, key, SPARE));
  await despiteReadOnly(top, async () => moveFolders(copy.folders, top, spare));
  writeRecord(join(spare, RECORD), { ...copy, stamps: await dropTouched(spare, copy) });
}

function isOnOneDisk(one: string, other: string): boolean {
  return statSync(one).dev === statSync(other).dev;
}

function moveFolders(folders: string[], from: string, to: string): void {
  for (const folder of folders.filter((path) => pathsInFolders(from, [path]).length > 0)) {
    mkdirSync(dirname(join(to, folder)), { recursive: true });
    renameSync(join(from, folder), join(to, folder));
  }
}

async function dropTouched(top: string, copy: Copy): Promise<Stamps> {
  const now = Object.entries(stampTrees(top, pathsInFolders(top, copy.folders)).stamps);
  for (const [path, stamp] of now) if (stamp !== copy.stamps[path]) await removeTree(join(top, path));
  return Object.fromEntries(now.filter(([path, stamp]) => stamp === copy.stamps[path]));
}

function sparesIn(entry: string): string[] {
  return readdirSync(entry).flatMap((name) => (name.startsWith(SPARE) ? join(entry, name) : []));
}

/** What the store holds, for `keep`. An install's spares count as older than it, so that they go first. */
export function listStored(store: Store): Removable[] {
  return (existsSync(store.folder) ? readdirSync(store.folder, { withFileTypes: true }) : []).flatMap((found) => {
    const entry = join(store.folder, found.name);
    const install = found.isDirectory() ? findInstall(store, found.name) : null;
    if (install === null) return { bytes: 0, changedAt: 0, remove: () => removeTree(entry) };
    const usedAt = statSync(join(entry, RECORD)).mtimeMs;
    return [...sparesIn(entry), entry].map((folder) => ({
      bytes: install.bytes,
      changedAt: folder === entry ? usedAt : usedAt - 1,
      remove: () => removeTree(folder),
    }));
  });
}
