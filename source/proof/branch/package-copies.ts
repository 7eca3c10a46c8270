// Copies a folder of installed packages into a scratch lane, and keeps the copy for the next `prove`. That one copies
// only the packages that have changed since, in the checkout or in the copy. No file is shared with the checkout.

import {
  accessSync,
  chmodSync,
  constants,
  type Dirent,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { availableParallelism, homedir, tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import pLimit from 'p-limit';
import { z } from 'zod';
import { proofCachesFolder } from '../../sandbox/toolchains.ts';
import type { Project } from '../../storage/project.ts';
import { removeTree } from '../../storage/remove-tree.ts';
import { isInside, shortHash } from '../../text/names.ts';
import { TOOL_CACHE } from '../../workspace/generated-files.ts';
import { type CopyOptions, copyPaths, stampTrees, type Tops } from '../../workspace/installs/copy.ts';
import { chooseLanesFolder } from '../../workspace/lanes/location.ts';

/** Launchers, and the records of editable installs. */
const NAMES_THE_CHECKOUT =
  /\/\.?bin\/[^/]+$|\.(pth|egg-link)$|\/__editable__[^/]*\.py$|\/_[^/]*editable[^/]*\.py$|\/\.(modules\.yaml|pnpm-workspace-state[^/]*)$/;
/** Paths, from the folder's top, of the folders in it that hold packages and are none themselves. */
const HOLDS_PACKAGES = /^(\.pnpm|\.bun|\.deno|lib(\/python[^/]+(\/site-packages)?)?)$/;
const CHECKOUTS_KEPT = 3;
const BATCHES = 16;
const RECORD = 'record.json';
const FILES = 'files';

/** By the path of each package, its stamp in the checkout and its stamp in the copy. */
const recordSchema = z.record(z.string(), z.tuple([z.string(), z.string()]));
type Stamped = z.infer<typeof recordSchema>;

/** It lies beside the proof's caches, where broken code may not write. */
const keptFolder = () => join(dirname(proofCachesFolder()), 'packages');

/** Where to make the lane. A copy is kept by renaming it, which cannot reach the cache from a /tmp that is in memory. */
export function laneParent(project: Project, top: string): string {
  const hasPackages = ['node_modules', '.venv', 'vendor'].some((name) => existsSync(join(project.root, name)));
  try {
    if (!hasPackages || statSync(tmpdir()).dev === statSync(homedir()).dev) return tmpdir();
    const lanes = dirname(chooseLanesFolder(project, top, undefined));
    mkdirSync(lanes, { recursive: true, mode: 0o700 });
    accessSync(lanes, constants.W_OK);
    return lanes;
  } catch {
    // A container may have no home that it can write to.
    return tmpdir();
  }
}

/**
 * `path` is a real folder of the checkout. The returned function keeps the copy, and is called once the lane is no
 * longer in use.
 */
export async function copyPackageFolder(path: string, tops: Tops, options: CopyOptions): Promise<() => Promise<void>> {
  const [from, to] = [join(tops.from, path), join(tops.to, path)];
  const slot = join(keptFolder(), shortHash(tops.from), shortHash(path));
  const earlier = await takeKept(slot, to);
  mkdirSync(to, { recursive: true });
  const inode = lstatSync(to).ino;
  const stampOf = (top: string, name: string) => stampTrees(top, [name]).stamps[name] ?? '';

  const stamped: Stamped = {};
  for (const name of packagesIn(to)) {
    const known = Object.hasOwn(earlier, name) ? earlier[name] : undefined;
    if (known && known[0] === stampOf(from, name) && known[1] === stampOf(to, name)) stamped[name] = known;
    else await removeTree(join(to, name));
  }

  const missing = packagesIn(from).filter((name) => !Object.hasOwn(stamped, name) && !TOOL_CACHE.test(basename(name)));
  // The stamps of one batch are taken while others are being copied.
  const limit = pLimit(Math.min(availableParallelism() + 1, 8));
  const copies = inBatches(missing).map((batch) =>
    limit(async () => {
      const originals = stampTrees(from, batch).stamps;
      await copyPaths(batch, { from, to }, options);
      for (const name of batch) {
        const namesThisLane = cutTies(join(path, name), lstatSync(join(to, name)), tops);
        if (!namesThisLane) stamped[name] = [originals[name] ?? '', stampOf(to, name)];
      }
    }),
  );
  // No copy may still be writing when a failure has the lane removed.
  await Promise.allSettled(copies);
  await Promise.all(copies);

  return async () => {
    try {
      // What ran in the lane may have put a link to the user's own folder in its place.
      if (lstatSync(to).ino === inode) await keep(to, stamped, slot);
    } catch {
      // The cache is on another disk or cannot be written, or another `prove` has kept its copy. The next one copies.
    }
  };
}

function inBatches(names: string[]): string[][] {
  const size = Math.max(Math.ceil(names.length / BATCHES), 8);
  return Array.from({ length: Math.ceil(names.length / size) }, (_, index) =>
    names.slice(index * size, (index + 1) * size),
  );
}

/** It follows no link. */
function packagesIn(top: string, folder = ''): string[] {
  return readdirSync(join(top, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    const inner = entry.isDirectory() && HOLDS_PACKAGES.test(path) ? packagesIn(top, path) : [];
    return inner.length > 0 ? inner : path;
  });
}

/** Moves the kept copy to `to`. Of two commands, only one can rename it. */
async function takeKept(slot: string, to: string): Promise<Stamped> {
  const taken = `${slot}-${process.pid}`;
  try {
    renameSync(slot, taken);
    renameSync(join(taken, FILES), to);
    return recordSchema.safeParse(parse(readFileSync(join(taken, RECORD), 'utf8'))).data ?? {};
  } catch {
    return {};
  } finally {
    if (existsSync(taken)) await removeTree(taken);
  }
}

async function keep(copy: string, stamped: Stamped, slot: string): Promise<void> {
  const shelf = dirname(slot);
  mkdirSync(shelf, { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${slot}-${process.pid}-`);
  try {
    writeFileSync(join(draft, RECORD), JSON.stringify(stamped));
    renameSync(copy, join(draft, FILES));
    renameSync(draft, slot);
  } finally {
    await removeTree(draft);
  }
  const shelves = readdirSync(keptFolder()).map((name) => join(keptFolder(), name));
  const newestFirst = shelves.sort((one, other) => statSync(other).mtimeMs - statSync(one).mtimeMs);
  for (const old of newestFirst.slice(CHECKOUTS_KEPT)) await removeTree(old);
}

type Kind = Pick<Dirent, 'isDirectory' | 'isFile' | 'isSymbolicLink'>;

/**
 * Points the copy's links and launchers at the copy, and drops its caches, which name the checkout too. Returns whether
 * a file now holds the lane's own path.
 */
export function cutTies(path: string, kind: Kind, tops: Tops): boolean {
  const [from, to] = [`${tops.from}/${path}`, `${tops.to}/${path}`];
  if (kind.isFile()) return NAMES_THE_CHECKOUT.test(from) && moveNames(to, tops);
  if (TOOL_CACHE.test(basename(path))) rmSync(to, { recursive: true });
  else if (kind.isSymbolicLink()) {
    const written = readlinkSync(to);
    const target = resolve(dirname(from), written);
    const wanted = isInside(target, tops.from) ? relative(dirname(from), target) : target;
    if (wanted === written) return false;
    rmSync(to);
    symlinkSync(wanted, to);
  } else if (kind.isDirectory()) {
    const { mode } = lstatSync(to);
    if ((mode & 0o700) !== 0o700) chmodSync(to, mode | 0o700);
    const entries = readdirSync(to, { withFileTypes: true });
    return entries.map((entry) => cutTies(`${path}/${entry.name}`, entry, tops)).includes(true);
  }
  return false;
}

function moveNames(file: string, { from, to }: Tops): boolean {
  const { size, mode } = lstatSync(file);
  const bytes = size < 1_000_000 ? readFileSync(file) : null;
  if (!bytes?.includes(from) || bytes.includes(0)) return false;
  const [first = '', ...rest] = bytes.toString().split(from);
  // /work/shop-tools is not inside /work/shop.
  const moved = first + rest.map((after) => (/^[\w.-]/.test(after) ? from : to) + after).join('');
  rmSync(file);
  writeFileSync(file, moved, { mode });
  return true;
}
