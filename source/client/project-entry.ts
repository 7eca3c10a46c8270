import { join } from 'node:path';
import { filesOfBoard } from '../engine/board-reader.ts';
import type { ReadProject } from '../reports/project-list.ts';
import { deskFile, historyPaths } from '../storage/data-folder.ts';
import type { Project } from '../storage/project.ts';
import { findRepository } from '../storage/spare.ts';
import { statusForScripts } from './earlier-attention.ts';
import { readStanding } from './snapshot.ts';

/** A project's entry in the list, which is null if it has no history, and the files whose change would outdate it. */
export async function readProjectEntry(
  project: Project,
  pid: number | null,
): Promise<{ files: string[]; entry: ReadProject | null }> {
  const standing = await readStanding(project);
  const { state, board } = standing;
  const branch = state.run?.options.branch;
  const gitFolder = branch && findRepository(project.root)?.gitFolder;
  const refs = gitFolder ? ['HEAD', `refs/heads/${branch}`, 'packed-refs', 'reftable/tables.list'] : [];
  const files = [
    historyPaths(project).journal,
    deskFile(project),
    ...(board ? filesOfBoard(board.file) : [project.root]),
    ...refs.map((name) => join(gitFolder || '', name)),
  ];
  if (state.seq === 0) return { files, entry: null };
  const status = await statusForScripts({ ...standing, pid });
  return { files, entry: { path: project.root, status, unseen: status.attention.length } };
}
