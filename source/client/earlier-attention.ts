import { existsSync } from 'node:fs';
import { type Attention, worstFirst } from '../model/attention.ts';
import { type StatusJson, statusJson } from '../reports/status.ts';
import { deskFile } from '../storage/data-folder.ts';
import type { Standing } from './snapshot.ts';

/** What the desk still shows of earlier runs. Where there can be none, no receipt is read and no schema is loaded. */
export async function earlierAttention(standing: Standing): Promise<Attention[]> {
  const { project, state, board } = standing;
  if (state.flagged.every((key) => state.run?.attention[key]) && !existsSync(deskFile(project))) return [];
  const [{ unseenFromEarlier }, { readDeskMemory }] = await Promise.all([
    import('../reports/unseen.ts'),
    import('../storage/seen.ts'),
  ]);
  const unseen = unseenFromEarlier(standing, board, readDeskMemory(project));
  return worstFirst(unseen.map(({ key, id, isSeen, ...entry }) => entry));
}

/**
 * Scripts take `attention` to be about the latest work, and cannot mark an entry as seen. So earlier runs' entries are
 * added only during a plan, which has built nothing yet.
 */
export async function statusForScripts(standing: Standing): Promise<StatusJson> {
  const status = statusJson(standing.state, standing.board, standing.pid);
  if (standing.state.run?.phase !== 'plan') return status;
  return { ...status, attention: [...status.attention, ...(await earlierAttention(standing))] };
}
