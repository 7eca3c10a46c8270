import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isToolOutput, type LaneState } from './state.ts';

/** Besides the installed folders. Each tool checks its cache against the source, and is slow without it. */
const COMPILER_CACHE =
  /(^|\/)(target|\.turbo|\.nx|\.parcel-cache|\.ccache|\.zig-cache|\.build|_build|\.stack-work|dist-newstyle|\.dart_tool)\//;

/**
 * Removes the ignored files that gates left, so that the next candidate passes only with what a fresh clone would have.
 * Set-up's output, the `copied` files and compilers' caches stay. Returns what it removed.
 */
export function removeLeftovers(top: string, state: LaneState, ignored: string[], copied: string[]): string[] {
  const leftovers = apartFrom(top, ignored, copied).filter(
    (path) => !isToolOutput(state, path) && !COMPILER_CACHE.test(path),
  );
  for (const path of leftovers) rmSync(join(top, path), { recursive: true, force: true });
  return leftovers;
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
