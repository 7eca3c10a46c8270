// One edit of the board is made separately to each of its copies: the commit's, the index's and the one on disk.
// So the board is never merged, and the user's own edits to it stay as staged or unstaged as they were.

import { existsSync, realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { changeText } from '../text/write-text.ts';
import type { Checkout } from './checkout.ts';
import { literal, NO_HOOKS, nulTerminated } from './git.ts';
import type { FileChange } from './history.ts';
import { type Bracket, runShielded } from './shielded.ts';
import type { FileStatus } from './status.ts';
import type { BoardEdit } from './workspace.ts';

const LONGEST_BOARD = 64 * 1024 * 1024;

function pathOfBoard({ top }: Checkout, file: string): string {
  return relative(top, existsSync(file) ? realpathSync(file) : file);
}

/** The blob that the edit makes of this one, which is the same one if it changes nothing. */
async function editedBlob({ git }: Checkout, blob: string, edit: BoardEdit, file: string): Promise<string> {
  const text = await git.run(['cat-file', 'blob', blob], { limit: LONGEST_BOARD, isExact: true });
  const edited = edit.change(text, file);
  return edited === text ? blob : git.run(['hash-object', '-w', '--no-filters', '--stdin'], { input: edited });
}

/** The commit's tree with the edit made. It is unchanged if it lacks the board, or the entry that the edit is about. */
async function editedTree(checkout: Checkout, commit: string, edit: BoardEdit): Promise<string> {
  const { git, history } = checkout;
  let tree = await history.treeOf(commit);
  for (const file of edit.files) {
    const path = pathOfBoard(checkout, file);
    if (!path.startsWith('../')) tree = await replaceIn(tree, path.split('/'), file);
  }
  return tree;

  // This rewrites one tree object at a time, since an index of a large repository is slow to fill.
  async function replaceIn(folder: string, [name, ...rest]: string[], file: string): Promise<string> {
    const lines = await git.list(['ls-tree', '-z', folder]);
    const position = lines.findIndex((line) => line.slice(line.indexOf('\t') + 1) === name);
    const [mode, kind, id = ''] = lines[position]?.split(/[ \t]/) ?? [];
    if (kind !== (rest.length > 0 ? 'tree' : 'blob')) return folder;
    const edited = rest.length > 0 ? await replaceIn(id, rest, file) : await editedBlob(checkout, id, edit, file);
    if (edited === id) return folder;
    const input = nulTerminated(lines.with(position, `${mode} ${kind} ${edited}\t${name}`));
    return git.run(['mktree', '-z', '--missing'], { input });
  }
}

/** The commit made again with the edit in it, or the same commit if that changes nothing. */
export async function amendBoard(checkout: Checkout, commit: string, edit: BoardEdit): Promise<string> {
  const { history } = checkout;
  const [{ tree: before, parents }, tree, message] = await Promise.all([
    history.readCommit(commit),
    editedTree(checkout, commit, edit),
    history.messageOf(commit),
  ]);
  const [parent] = parents;
  return tree === before || parent === undefined ? commit : history.commitOn(parent, tree, message, 'final');
}

/** A new commit on `base` that holds the edit alone, or `base` if that changes nothing. */
export async function commitBoardEdit(checkout: Checkout, base: string, edit: BoardEdit, message: string) {
  return checkout.history.commitOn(base, await editedTree(checkout, base, edit), message, 'final');
}

/** A file of the board that a merge changes. */
interface BoardFile {
  file: string;
  change: FileChange;
  staged: string;
  /** It has no uncommitted edits. */
  isClean: boolean;
}

export function boardFiles(
  checkout: Checkout,
  edit: BoardEdit,
  changes: FileChange[],
  entries: FileStatus[],
): BoardFile[] {
  return edit.files.flatMap((file) => {
    const change = changes.find(({ path }) => path === pathOfBoard(checkout, file));
    const own = entries.filter(({ path }) => path === change?.path);
    const isClean = own.length === 0;
    const staged = (isClean ? [change?.before.id] : own.map(({ blob }) => blob)).find((id) => id && /[^0]/.test(id));
    return change && staged ? [{ file, change, staged, isClean }] : [];
  });
}

/**
 * The git commands around a merge that changes the board. Git must not write that file, since it would replace whatever
 * the user saves meanwhile. It leaves a file alone when the index already holds what is to land, so that is staged
 * first, and the user's staged copy is put back afterwards.
 */
export async function stagingAround(checkout: Checkout, edit: BoardEdit, files: BoardFile[]): Promise<Bracket> {
  const bracket: Bracket = { first: [], onSuccess: [], onFailure: [] };
  for (const { file, change, staged } of files) {
    const stage = (command: string[], id: string) =>
      command.push(
        ...(command.length === 0 ? ['update-index'] : []),
        '--cacheinfo',
        `${change.after.mode},${id},${change.path}`,
      );
    stage(bracket.first, change.after.id);
    stage(bracket.onFailure, staged);
    if (staged !== change.before.id) stage(bracket.onSuccess, await editedBlob(checkout, staged, edit, file));
  }
  return bracket;
}

/** Does for the files with no edits of the user's what the merge would have done. */
export async function editOnDisk(checkout: Checkout, edit: BoardEdit, files: BoardFile[]): Promise<void> {
  const clean = files.filter(({ isClean }) => isClean);
  if (clean.length === 0) return;
  for (const { file } of clean) changeText(file, (text) => ({ text: text === null ? null : edit.change(text, file) }));
  // Until the index knows the new file's time, `git reset --keep` and its kind take it for an edit.
  const paths = literal(clean.map(({ change }) => change.path));
  await runShielded(checkout, [...NO_HOOKS, 'add', '--refresh', '--', ...paths]);
}
