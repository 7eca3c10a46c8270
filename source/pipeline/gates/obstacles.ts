// A fault that no agent can fix stops the whole run at one checkpoint, and costs no feature a round.

import { basename } from 'node:path';
import { isManifest } from '../../checks/file-roles.ts';
import type { FailedCommand } from '../../checks/obstacles.ts';
import { findObstacle } from '../../checks/obstacles.ts';
import { HarnessError } from '../../errors.ts';
import type { CheckpointDraft } from '../../model/checkpoints.ts';
import type { GateResult } from '../../model/gates.ts';
import { runOf } from '../../model/state.ts';
import type { Obstacle } from '../../model/trial.ts';
import { joinParts } from '../../text/markdown.ts';
import type { HookRefusal, Placement, Workspace } from '../../workspace/workspace.ts';
import type { Needs } from '../job-context.ts';

type ObstacleNeeds = Needs<'journal' | 'openWorkspace' | 'lackOfRoom'>;

/** The scheduler turns it into the checkpoint, and the job runs again once that is answered. */
export class ObstacleError extends HarnessError {
  constructor(readonly obstacle: Obstacle) {
    super(joinParts(obstacle.title, obstacle.detail));
  }
}

export function obstacleCheckpoint({ title, detail, isDoubtful }: Obstacle): CheckpointDraft {
  return { cause: 'obstacle', title, detail, without: isDoubtful ? [] : ['skip'] };
}

export function refusedCommit({ output, denial }: HookRefusal): FailedCommand {
  return { name: 'commit', run: 'git commit', builtIn: 'commit', output, denial };
}

/** Lucy does not write the message, so a rule that no form of it meets is not hers to fix. */
export function obstacleToCommit(refusal: HookRefusal): ReturnType<typeof findObstacle> {
  const found = findObstacle(refusedCommit(refusal));
  if (found || !refusal.isAboutMessage) return found;
  const fix = 'Set commit_message to a form that it takes, such as: harness config set commit_message "ABC-1 {title}"';
  return { title: 'A hook refuses the commit message', detail: joinParts(fix, refusal.output), isDoubtful: true };
}

export async function stopIfGatesAreBlocked(context: ObstacleNeeds, work: Placement, gates: GateResult[]) {
  for (const gate of gates) if (!gate.passed) await stopAt(context, work, gate, findObstacle(gate));
}

export function stopIfCommitIsBlocked(context: ObstacleNeeds, work: Placement, refusal: HookRefusal): Promise<void> {
  return stopAt(context, work, refusedCommit(refusal), obstacleToCommit(refusal));
}

async function stopAt(
  context: ObstacleNeeds,
  work: Placement,
  failed: FailedCommand,
  obstacle: ReturnType<typeof findObstacle>,
): Promise<void> {
  const lack = context.lackOfRoom();
  if (lack) throw new HarnessError(lack);
  if (!obstacle || runOf(context.journal.state).trial.overruled.includes(obstacle.title)) return;
  const { program } = obstacle;
  if (program && (await mayHaveLost(await context.openWorkspace(), work, program, failed.run))) return;
  throw new ObstacleError(obstacle);
}

/** Whether the work may be why a program is missing: it began to call it, or changed what is installed. */
async function mayHaveLost(workspace: Workspace, { base, commit }: Placement, program: string, run: string) {
  const mentions = (text: string) => text.split(/[^\w.+-]+|^[+-]/m).includes(basename(program));
  if (base === commit || mentions(run)) return false;
  const files = await workspace.changedFiles(base, commit);
  const edits = (await workspace.diff(base, commit)).match(/^[+-].*/gm) ?? [];
  return files.some(({ path }) => isManifest(path)) || edits.some(mentions);
}
