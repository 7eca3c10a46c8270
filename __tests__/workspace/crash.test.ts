import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startTimeOf } from '../../source/processes/identity.ts';
import { startSupervisor } from '../../source/processes/supervisor.ts';
import { pidIn, startRunner } from '../processes/runner.ts';
import { repository } from '../support/scratch.ts';
import { hook, open, optionsFor } from './fixture.ts';

function runnerThat(place, project, action) {
  return startRunner(
    place,
    `import { startSupervisor } from './processes/supervisor.ts';
    import { openWorkspace } from './workspace/open-workspace.ts';
    const project = ${JSON.stringify(project)};
    const supervisor = await startSupervisor(project.home);
    const workspace = await openWorkspace(project, { ...${JSON.stringify(optionsFor(project))}, supervisor });
    await workspace.${action};`,
  );
}

test('a merge outlives its runner, and the next runner waits for it', async () => {
  const place = repository({ 'a.txt': 'a' });
  const { project, build, reopen } = await open(place);
  const commit = await build('echo new > a.txt');
  // This holds the merge after it has changed the files and before it has moved the branch.
  hook(
    place,
    'reference-transaction',
    'grep -q heads/main || exit 0; echo $$ > ../merging; until [ -e ../go ]; do sleep 0.1; done; echo chatter',
  );
  const runner = runnerThat(place, project, `land('${commit}')`);
  await pidIn(place, '../merging');
  await runner.kill({ group: true });
  await (await startSupervisor(project.home)).close();

  setTimeout(() => place.write({ '../go': '' }), 1500);
  const workspace = await reopen();
  expect([await workspace.isLanded(commit), place.git('status', '--porcelain')]).toEqual([true, '']);
});

test("a lane's hook dies with its runner, and the lane can be used again", async () => {
  const place = repository({ 'a.txt': 'a' });
  const { project, lane, base, shell, paths } = await open(place);
  shell('echo new > a.txt');
  const saved = await lane.save(base, 'draft');
  hook(place, 'pre-commit', `echo $$ > ${place.base}/hook; exec sleep 600`);
  const runner = runnerThat(place, project, `lane(1).commit('${saved}', '${base}', 'feat: x')`);
  const pid = await pidIn(place, '../hook');
  await runner.kill({ group: false });
  await expect.poll(() => startTimeOf(pid)).toBeNull();

  hook(place, 'pre-commit', '');
  expect(await paths((await lane.commit(saved, base, 'feat: x')).commit)).toEqual(['a.txt']);
});

test("work that could not be saved does not pass for the next feature's", async () => {
  const place = repository({ 'a.txt': 'a' });
  const { lane, base, shell, build, paths } = await open(place);
  const real = `${place.base}/real/git`;
  mkdirSync(`${place.base}/real`);
  renameSync(`${place.bin}/git`, real);
  const failing = `case "$*" in *write-tree*) [ ! -e ${place.base}/broken ] || exit 1 ;; esac; exec ${real} "$@"`;
  hook(place, 'git', failing, '../bin');
  place.write({ '../broken': '' });
  shell('echo first > first.txt');
  await expect(lane.save(base, 'draft')).rejects.toThrow('write-tree');
  rmSync(place.path('../broken'));
  expect(await paths(await build('echo second > second.txt'))).toEqual(['second.txt']);
});
