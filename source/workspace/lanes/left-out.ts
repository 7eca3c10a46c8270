// Finds what Lucy changed in a lane that no commit of ours will hold.

import { existsSync } from 'node:fs';
import { basename, join, parse } from 'node:path';
import { isBesideTheProduct, roleOfFile } from '../../checks/file-roles.ts';
import type { LeftOutEdit } from '../../model/left-out.ts';
import { projectPath } from '../checkout.ts';
import type { FileStatus } from '../status.ts';
import type { Judged } from '../workspace.ts';
import type { LaneFolder } from './folder.ts';
import { filesMadeSince } from './leftovers.ts';
import { isGuide } from './local-files.ts';
import { readState, stampOfFile } from './state.ts';

/** Where builds and experiments leave files that nobody means to keep. */
const SCRATCH = /(^|\/)(\.[^/]+|build|out|output|coverage|tmp|temp|scratch|logs?|gen|generated)\//;

/** Edits that `save` has just dropped. `staged` is the tree from before it did, and `seen` the changes that it saw. */
export async function droppedEdits(
  lane: LaneFolder,
  base: string,
  staged: string,
  seen: FileStatus[],
): Promise<LeftOutEdit[]> {
  const { checkout, top, notes } = lane;
  const edit = (path: string, why: LeftOutEdit['why'], isNeeded: boolean) => ({
    path: projectPath(checkout, path),
    why,
    isNeeded,
  });
  const copies = Object.entries(readState(notes).placed)
    // An agent's CLI keeps its own notes in its local settings.
    .filter(([path, { copy }]) => copy !== stampOfFile(join(top, path)) && basename(path) !== 'settings.local.json')
    .map(([path]) => (isGuide(checkout, path) ? edit(path, 'uncommitted', true) : edit(path, 'copied', false)));
  const changes = await checkout.history.treeChanges(await checkout.history.treeOf(base), staged);
  const configs = changes.filter(({ path }) => checkout.isShared(path) && /\.ya?ml$/.test(path));
  return [
    ...copies,
    ...configs.map(({ path }) => edit(path, 'config', false)),
    // A new file in a submodule may be no more than the output of her build.
    ...seen.flatMap(({ path, inside }) => (inside ? edit(path, 'submodule', inside === 'changed') : [])),
  ];
}

/** Ignored source files that she wrote, and that neither set-up nor a gate makes. One that her code names is needed. */
export async function ignoredSource({ checkout, top, notes }: LaneFolder, work: Judged): Promise<LeftOutEdit[]> {
  const { ignored, placed } = readState(notes);
  const hers = Object.keys(ignored).filter((path) => ignored[path] === 'turn');
  const isBuilt = (path: string) => (work.gated === null ? isOutput(path) : existsSync(join(work.gated, path)));
  const written = filesMadeSince(top, hers, work.since)
    .filter((path) => roleOfFile(path, null, { text: '', paths: [] }) === 'source' && !Object.hasOwn(placed, path))
    .map((path) => projectPath(checkout, path))
    .filter((path) => !isBuilt(path));
  const imports = written.length === 0 ? new Set() : namesImportedIn(await work.diff());
  return written
    .map((path) => ({ path, why: 'ignored' as const, isNeeded: imports.has(moduleNameOf(path)) }))
    .filter(({ path, isNeeded }) => isNeeded || !isOutput(path));
}

function isOutput(path: string): boolean {
  return (SCRATCH.test(path) || isBesideTheProduct(path)) && !/^(src|source|app)\//.test(path);
}

function moduleNameOf(path: string): string {
  const { dir, name } = parse(path);
  return /^(index|__init__|mod)$/.test(name) ? basename(dir) : name;
}

/** The last parts of the relative paths in a diff's added lines, and the words of its Python and Rust imports. */
function namesImportedIn(diff: string): Set<string> {
  const added = (diff.match(/^\+.*/gm) ?? []).join('\n');
  const paths = [...added.matchAll(/['"`]([.@~#][^'"`\s]*\/[^'"`\s]+)['"`]/g)].map(([, path = '']) => path);
  const statements = added.match(/^\+\s*(from \S+ import .*|import [\w., ]+|(pub )?mod \w+;)$/gm) ?? [];
  return new Set([
    ...paths.flatMap((path) => [basename(path), moduleNameOf(path)]),
    ...statements.flatMap((line) => line.split(/\W+/)),
  ]);
}
