import { expect, onTestFinished, test, vi } from 'vitest';
import { controlsFor } from '../../../source/commands/tui.ts';
import { projectAt } from '../../../source/storage/project.ts';
import { TOKEN_VARIABLE } from '../../support/forge-people.ts';
import { project } from '../../support/project.ts';
import { hosted } from './support.ts';

/** What the TUI is given, in this process and with only the project's environment. */
function controlsIn(place) {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(place.env)) vi.stubEnv(name, value);
  return controlsFor(projectAt(place.root));
}

test('work that landed on the default branch is pushed as a new one, and then followed', async () => {
  const { place, forge } = await hosted('gitea', { features: ['a', 'b'] });
  const controls = controlsIn(place);
  await expect(controls.previewPullRequest()).rejects.toThrow('Nothing has landed');
  place.write({ 'mine.txt': 'mine\n' });
  place.commit('Keep my notes');
  await place.expectExit(0, 'code', '--no-checkpoint');
  await forge.colleague.push('main', { 'theirs.txt': 'new\n' });
  place.git('pull', '-q', '--rebase', 'origin', 'main');
  place.write({ 'mine.txt': 'unsaved\n' });
  const checkout = () => [place.git('branch', '-v'), place.git('status', '--porcelain')];
  const [before, heads] = [checkout(), place.git('ls-remote', '--heads', 'origin')];

  const preview = await controls.previewPullRequest();
  expect(preview.destination).toMatch(
    /pushes harness\/\d{4}.* a pull request into main.* 1 commit of your own.*my notes/,
  );
  expect(preview.body).toMatch(/a works.*b works/s);
  expect(place.git('ls-remote', '--heads', 'origin')).toBe(heads);

  const opened = await controls.openPullRequest();
  expect(await controls.openPullRequest()).toEqual(opened);
  expect(await controls.previewPullRequest()).toEqual({ url: opened.url });
  const [pull, ...others] = await forge.pullRequests();
  expect([pull.number, pull.title, pull.draft, others]).toEqual([opened.number, preview.title, false, []]);
  expect(place.git('ls-remote', '--heads', 'origin', 'main')).toBe(heads);
  expect(checkout()).toEqual(before);
  expect(await place.tip(pull)).toBe(place.git('rev-parse', 'HEAD'));
  const { features } = JSON.parse((await place.harness('report', '--json')).stdout);
  expect(features.map(({ pull_request }) => pull_request)).toEqual(Array(2).fill({ ...opened, state: 'open' }));

  await forge.maintainer.comment(pull.number, 'Why this way?');
  await place.follow();
  expect(place.prompts().some((prompt) => prompt.includes('Why this way?'))).toBe(true);
  await forge.maintainer.merge(pull.number, 'squash');
  await place.follow();
  expect((await place.harness('report')).stdout).toContain(`#${pull.number}, merged`);
});

test('a run that stopped gives a draft from its own branch, once there is a token, and can be resumed', async () => {
  const { place, forge } = await hosted('gitea', { features: ['a', 'b'], config: { checkpoints: 'feature' } });
  place.git('switch', '-qc', 'labels');
  await place.expectExit(3, 'code');
  await place.expectExit(0, 'approve');
  await place.expectExit(3, 'resume');
  const controls = controlsIn(place);
  vi.stubEnv(TOKEN_VARIABLE, undefined);
  await expect(controls.openPullRequest()).rejects.toThrow(TOKEN_VARIABLE);
  vi.stubEnv(TOKEN_VARIABLE, place.env[TOKEN_VARIABLE]);

  expect((await controls.previewPullRequest()).destination).toMatch(/pushes labels .* draft .*maintainer\/shop\S*\.$/);
  await controls.openPullRequest();
  expect(await forge.pullRequests()).toMatchObject([{ branch: 'labels', draft: true }]);
  await place.expectExit(0, 'resume', '--no-checkpoint');
  expect(place.landed()).toEqual(['a', 'b']);
});

test('a project with no remote is told so', async () => {
  const place = project({ features: ['a'] });
  await place.expectExit(0, 'code', '--no-checkpoint');
  await expect(controlsIn(place).previewPullRequest()).rejects.toThrow('Git has no remote "origin"');
});
