import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { configToRunUnder, readStanding } from '../client/snapshot.ts';
import { policyOutsideRun } from '../engine/project-secrets.ts';
import { UsageError } from '../errors.ts';
import { isWorkStage } from '../model/attempt.ts';
import { SPARE_LANE } from '../pipeline/actions.ts';
import { oneFeature } from '../pipeline/requests.ts';
import { openShell } from '../workspace/shell.ts';
import { example, projectOf } from './command-line.ts';
import { refuseInsideTurn, steer } from './send.ts';
import { openSideWorkspace } from './side-workspace.ts';
import { tell } from './terminal.ts';

export const commands = { open: defineOpen };

function defineOpen(command: Command): void {
  command
    .argument('<id>', 'a feature that has not landed')
    .addHelpText('after', example('harness open s1-feat-004', 'harness retry s1-feat-004'))
    .action(async (reference: string) => {
      refuseInsideTurn();
      const standing = await readStanding(projectOf(command));
      const { project, state, board, pid } = standing;
      if (!board) throw new UsageError('There is no board here, so there is nothing to open.');
      const { id, key } = oneFeature(board, reference);
      const attempt = state.attempts[key];
      if (!attempt?.work || attempt.stage === 'landed')
        throw new UsageError(`${id} has no work that is waiting to land.`);
      if (pid !== null && attempt.lane !== null)
        throw new UsageError(`${id} is being worked on. Run \`harness stop\` first.`);
      if (state.run?.options.vcs === 'off')
        throw new UsageError(`With --vcs off the work is in ${project.root}. Edit it there.`);

      const config = await configToRunUnder(standing);
      const workspace = await openSideWorkspace(project, state, board, config);
      const { work } = attempt;
      const lane = workspace.lane(key);
      const tip = await workspace.workOn(work);
      if (!existsSync(lane.directory) && !(await workspace.hasCommit(tip)))
        throw new UsageError(
          `Git has pruned the work that was on ${work.branch}. \`harness retry ${id}\` starts it again.`,
        );
      // A lane that is still there holds the edits of a shell that was killed.
      if (!existsSync(lane.directory)) await lane.checkOut(tip);

      const { setup } = config;
      tell(
        `This is the work on ${id}, in ${lane.directory}.${setup ? ` Run \`${setup}\` if you need it.` : ''} Exit the shell when you are done.`,
      );
      await openShell(lane, { feature: id, round: Math.max(attempt.round, 1), base: work.base, lane: SPARE_LANE });

      const saved = await lane.save(work.base, `Work by hand on ${work.branch}`);
      const isEdited = (await workspace.treeOf(saved)) !== (await workspace.treeOf(tip));
      if (isEdited) await workspace.keepWork({ ...work, commit: saved }, policyOutsideRun(project.root, config));
      await workspace.removeLanes(key);
      if (!isEdited) return tell('Nothing was changed.');
      // A feature that is left at its checkpoint could land without these edits.
      if (isWorkStage(attempt.stage)) return steer(project, { type: 'retry', feature: key });
      return tell(`Saved on ${work.branch}. \`harness retry ${id}\` gates and reviews it.`);
    });
}
