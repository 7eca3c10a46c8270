import { existsSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInstalled, TOOL_CACHE } from '../generated-files.ts';
import { isToolOutput, type LaneState } from './state.ts';

/** Each tool checks its cache against the source, and is slow without it. */
const COMPILER_CACHE =
  /(^|\/)(target|\.parcel-cache|\.ccache|\.zig-cache|\.build|_build|\.stack-work|dist-newstyle|\.dart_tool)\//;
/** pytest's cache counts as an installed folder, but it holds the results of the last run. */
const LAST_FAILURES = /(^|\/)\.pytest_cache\/$/;

/** Maven's `target` is no such cache, since it keeps the output of files that are gone. */
function isCompilerCache(top: string, path: string): boolean {
  return COMPILER_CACHE.test(path) && !existsSync(join(top, dirname(path), 'pom.xml'));
}

/**
 * Removes the ignored files that gates left, so that the next candidate passes only with what a fresh clone would have.
 * Set-up's output, the `copied` files and compilers' caches stay. Returns what it removed.
 */
export function removeLeftovers(top: string, state: LaneState, ignored: string[], copied: string[]): string[] {
  const isKept = (path: string) => state.setup !== null && isToolOutput(state, path) && !LAST_FAILURES.test(path);
  const leftovers = apartFrom(top, ignored, copied).filter((path) => !isKept(path) && !isCompilerCache(top, path));
  for (const path of leftovers) rmSync(join(top, path), { recursive: true, force: true });
  return leftovers;
}

/** The files among these paths, and beneath those that are folders, that are newer. Installs and caches are passed over. */
export function filesMadeSince(top: string, paths: string[], since: number): string[] {
  return paths.flatMap((path) => {
    const stats = lstatSync(join(top, path), { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats && (stats.birthtimeMs || stats.ctimeMs) >= since ? [path] : [];
    const folder = path.replace(/\/?$/, '/');
    if (isInstalled(folder) || isCompilerCache(top, folder)) return [];
    return filesMadeSince(
      top,
      readdirSync(join(top, folder)).map((name) => folder + name),
      since,
    );
  });
}

/** Whether a file has been written since then. A compiler's cache counts whatever its age, since a build may have found it up to date. */
export function holdsOutputSince(top: string, since: number, folder = ''): boolean {
  return readdirSync(join(top, folder)).some((name) => {
    const path = folder + name;
    if (path === '.git' || TOOL_CACHE.test(name) || LAST_FAILURES.test(`${path}/`)) return false;
    const stats = lstatSync(join(top, path), { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats !== undefined && stats.ctimeMs >= since;
    const isLocked = (stats.mode & 0o500) !== 0o500;
    if (isLocked || (!isInstalled(folder) && COMPILER_CACHE.test(`${path}/`))) return true;
    return holdsOutputSince(top, since, `${path}/`);
  });
}

/** The paths, less the `copied` files. A folder that holds one of those gives way to its other entries. */
export function apartFrom(top: string, paths: string[], copied: string[]): string[] {
  return paths.flatMap((path) => {
    if (copied.includes(path)) return [];
    if (!path.endsWith('/') || !copied.some((file) => file.startsWith(path))) return [path];
    const entries = readdirSync(join(top, path), { withFileTypes: true });
    const inner = entries.map((entry) => `${path}${entry.name}${entry.isDirectory() ? '/' : ''}`);
    return apartFrom(top, inner, copied);
  });
}
