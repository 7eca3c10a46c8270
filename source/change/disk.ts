import { createHash } from 'node:crypto';
import { chmodSync, chownSync, lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Ownership {
  mode: number;
  uid: number;
  gid: number;
}

export function sha256(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}

/** `a/b/c` gives `a` and `a/b`. */
export function foldersOf(path: string): string[] {
  const segments = path.split('/');
  return segments.slice(1).map((_, index) => segments.slice(0, index + 1).join('/'));
}

/** What keeps this path from being a plain file, or the place for one; null if nothing does. */
export function obstacleAt(root: string, path: string): string | null {
  for (const part of [...foldersOf(path), path]) {
    const stats = lstatSync(join(root, part), { throwIfNoEntry: false });
    if (!stats) return null;
    if (stats.isSymbolicLink()) return `${part} is a symbolic link`;
    if (part !== path && !stats.isDirectory()) return `${part} is not a folder`;
    if (part === path && !stats.isFile()) return `${part} is not a plain file`;
  }
  return null;
}

/** Whether the path is a plain file with this hash, or, for null, a free place for one. */
export function holds(root: string, path: string, hash: string | null): boolean {
  if (obstacleAt(root, path) !== null) return false;
  const file = join(root, path);
  return lstatSync(file, { throwIfNoEntry: false }) ? sha256(readFileSync(file)) === hash : hash === null;
}

export function accessOf(file: string): Ownership {
  const { mode, uid, gid } = lstatSync(file);
  return { mode: mode & 0o7777, uid, gid };
}

/** Never writes over a file or through a link. */
export function createFile(file: string, bytes: Uint8Array, access: Ownership | null): void {
  writeFileSync(file, bytes, { flag: 'wx', flush: true, mode: access?.mode });
  if (access === null) return;
  // Only root can give a file away, as when a container edits a mounted project.
  if (process.getuid?.() === 0) chownSync(file, access.uid, access.gid);
  chmodSync(file, access.mode);
}
