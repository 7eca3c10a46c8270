import type { Command } from 'commander';
import { configToRunUnder, readStanding, type Standing } from '../client/snapshot.ts';
import { UsageError } from '../errors.ts';
import { tryApp } from '../evidence/try-app.ts';
import { listWork, workOn } from '../model/features.ts';
import { isOutsideGit } from '../model/options.ts';
import { oneFeature } from '../pipeline/requests.ts';
import { oneLine } from '../text/printable.ts';
import { openScratchLane } from '../workspace/lanes/scratch.ts';
import { openWork } from '../workspace/read-work.ts';
import { SNAPSHOT_BRANCH } from '../workspace/snapshot.ts';
import { example, projectOf } from './command-line.ts';
import { refuseInsideTurn } from './send.ts';
import { interruptibly, tell } from './terminal.ts';

export const commands = { try: defineTry };

function defineTry(command: Command): void {
  command
    .argument('[id]', 'a feature (default: the branch that work lands on)')
    .addHelpText('after', example('harness try', 'harness try s1-feat-004'))
    .action(async (reference: string | undefined) => {
      refuseInsideTurn();
      const standing = await readStanding(projectOf(command));
      const { project, state } = standing;
      const feature = reference === undefined ? null : workNamed(standing, reference);
      const config = await configToRunUnder(standing);
      const { setup, start } = config;
      if (!start)
        throw new UsageError(
          "No command is known that starts the app on $PORT. Name one, as in: harness config set start 'npm run dev'",
        );

      const { vcs, branch } = state.run?.options ?? {};
      const { repository, findCommit } = await openWork(project, isOutsideGit(vcs));
      const target = repository.vcs === 'git' ? (branch ?? state.run?.target ?? 'HEAD') : SNAPSHOT_BRANCH;
      // With --pr-each the target is no branch of the user's.
      const commit = await (feature ? findCommit(feature.commit) : findCommit(target, 'HEAD'));
      if (commit === null) throw new UsageError(`Git has no commit of ${feature?.id ?? 'this project'} to try.`);

      await interruptibly(async (signal) => {
        const options = { purpose: 'try', config: () => config, warn: tell } as const;
        const { lane, remove } = await openScratchLane(project, repository, options);
        try {
          await lane.checkOut(commit);
          await tryApp({ lane, feature: feature?.id ?? null, setup, start, signal });
        } finally {
          await remove();
        }
      });
    });
}

/** A feature that has been archived is on no board, and still has its receipt. */
function workNamed(standing: Standing, reference: string): { id: string; commit: string } {
  const { board } = standing;
  const known = listWork(standing).findLast(({ id, key }) => id === reference || key === reference);
  const feature = known ?? (board && oneFeature(board, reference));
  const commit = feature && workOn(standing, feature.key)?.work?.commit;
  if (!feature || !commit) throw new UsageError(`${oneLine(reference)} has no code to try yet.`);
  return { id: feature.id, commit };
}
