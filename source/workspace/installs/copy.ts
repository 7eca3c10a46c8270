// Copies installed packages, and tells later whether anything has touched them.

import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HarnessError } from '../../errors.ts';
import { startProcess } from '../../processes/start.ts';
import type { Environment } from '../../processes/supervisor.ts';

/**
 * It shares blocks where the disk can, as GNU's does unasked. Hard links would be quicker, but a tool that writes in
 * place would then change every copy. Node's own copy takes twice as long, and its files are slow to delete on ext4.
 */
const COPY = `command -p cp -PRp${process.platform === 'darwin' ? 'c' : ''} -- "$@"`;

/** The folder that holds the originals, and the one that gets the copies. */
export interface Tops {
  from: string;
  to: string;
}

export interface CopyOptions {
  env: Environment;
  signal: AbortSignal;
}

/** Nothing may be at these paths under `to` yet. */
export async function copyPaths(paths: string[], { from, to }: Tops, { env, signal }: CopyOptions): Promise<void> {
  for (const folder of new Set(paths.map((path) => dirname(path)))) {
    mkdirSync(join(to, folder), { recursive: true });
    const args = ['-c', COPY, 'sh', ...paths.filter((path) => dirname(path) === folder), join(to, folder)];
    // It is not cut short, since a copy that went on behind its shell would write into the lane's next use.
    const { failed, stderr } = await startProcess('/bin/sh', args, { cwd: from, env, stdin: 'ignore' });
    signal.throwIfAborted();
    if (failed) throw new HarnessError(`Could not copy ${join(from, folder)}: ${stderr.split('\n')[0]}`);
  }
}

/** Each path has a text that changes with any write at or under it. It includes ctimes, which no program can set. */
export type Stamps = Record<string, string>;

export function stampTrees(top: string, paths: string[]): { stamps: Stamps; bytes: number } {
  let bytes = 0;
  const stamps = paths.map((path) => {
    const stamp = createHash('sha1');
    const visit = (file: string) => {
      const stats = lstatSync(file, { throwIfNoEntry: false });
      stamp.update(`${stats?.ino} ${stats?.size} ${stats?.ctimeMs}\n`);
      bytes += stats?.size ?? 0;
      // A folder that has been locked shows that in its own ctime.
      if (stats?.isDirectory() && (stats.mode & 0o500) === 0o500)
        for (const name of readdirSync(file)) visit(`${file}/${name}`);
    };
    visit(join(top, path));
    return [path, stamp.digest('base64')];
  });
  return { stamps: Object.fromEntries(stamps), bytes };
}

/** The paths of what these folders hold. A link to a folder holds nothing. */
export function pathsInFolders(top: string, folders: string[]): string[] {
  return folders
    .filter((folder) => lstatSync(join(top, folder), { throwIfNoEntry: false })?.isDirectory())
    .flatMap((folder) => readdirSync(join(top, folder)).map((name) => join(folder, name)));
}
