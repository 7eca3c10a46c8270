import { latestOptions, loadHistory } from '../engine/load-history.ts';
import { steered } from '../model/steering.ts';
import { lockHolder } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import { findBoard } from '../tasks/find-board.ts';
import { latestBoard, readBoardOrSpare } from '../tasks/spared-board.ts';

/** What the files say now, read without the lock. By default the board is the one that the latest run used. */
export async function readProjectStatus(project: Project, flags: { board?: string }) {
  const pid = lockHolder(project.home);
  const { state, receipts } = await loadHistory(project);
  const file = (!flags.board && latestBoard(project, state)) || findBoard(project.root, flags.board);
  const local = file === null ? null : readBoardOrSpare(project, file);
  const branch = state.run?.options.branch;
  const board =
    local && branch ? (await import('../engine/branch-board.ts')).boardForBranch(local, project.root, branch) : local;
  return { project, pid, state, receipts, board: board && steered(board, state.steering) };
}

export async function readOverview(project: Project, flags: { board?: string }) {
  const [status, { loadConfig }, { withCapsInForce }] = await Promise.all([
    readProjectStatus(project, flags),
    import('../config/load-config.ts'),
    import('../config/terms.ts'),
  ]);
  const config = loadConfig(project, { file: latestOptions(status.state).configFile });
  return { ...status, config: withCapsInForce(config, status.state.terms) };
}
