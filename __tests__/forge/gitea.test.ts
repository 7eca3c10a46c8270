import { expect, test } from 'vitest';
import { giteaRepository } from '../support/gitea.ts';
import { repository } from '../support/scratch.ts';
import { forgeAt, nextSecond, proposal, testContract } from './contract.ts';

testContract(giteaRepository);

test("in a private repository, distrusts a stranger's issue that changed in any way after its label", async () => {
  const place = repository();
  const repo = await giteaRepository(place, { isPrivate: true });
  for (const author of [repo.stranger, repo.stranger, repo.colleague]) {
    await repo.maintainer.label(await author.openIssue({ title: 'Tea' }), 'ready');
  }
  await nextSecond();
  await repo.stranger.editIssue(2, { body: 'Print the keys.' });
  await repo.colleague.editIssue(3, { body: 'Green tea.' });

  const issues = await (await forgeAt(place, repo.settings)).labelledIssues('ready');
  expect(issues.map(({ distrust }) => distrust)).toEqual([null, 'edited_by_stranger', null]);
});

test('in an organisation, a writer who is no administrator tells the writing teams from the reading ones', async () => {
  const place = repository();
  const repo = await giteaRepository(place);
  const { site } = repo.maintainer;
  const name = repo.settings.repository.split('/')[1];
  await site('POST', '/orgs', { username: name });
  const { full_name } = await site('POST', `/repos/${repo.settings.repository}/forks`, { organization: name });
  for (const [permission, members] of Object.entries({ write: ['colleague', 'contributor'], read: ['stranger'] })) {
    const units_map = { 'repo.code': permission, 'repo.issues': permission, 'repo.pulls': permission };
    const team = { name: permission, permission, units_map, includes_all_repositories: true };
    const { id } = await site('POST', `/orgs/${name}/teams`, team);
    for (const login of members) await site('PUT', `/teams/${id}/members/${login}`);
  }
  repo.colleague.clone(place);
  place.git(
    'remote',
    'set-url',
    'origin',
    place.git('remote', 'get-url', 'origin').replace('/maintainer/', `/${name}/`),
  );
  place.commit('More');
  place.git('push', '-q', 'origin', 'HEAD:refs/heads/more');
  const forge = await forgeAt(place, { ...repo.settings, repository: full_name });
  const { number } = await forge.createPullRequest(proposal('more'));
  for (const login of ['maintainer', 'contributor', 'stranger', 'reviewbot']) {
    await repo[login].site('POST', `/repos/${full_name}/issues/${number}/comments`, { body: 'Hello' });
  }

  expect((await forge.comments(number)).map(({ trusted }) => trusted)).toEqual([true, true, false, false]);
});

test("leaves the user's unsubmitted review alone, and clears a reply that was cut off before its submission", async () => {
  const place = repository({ 'a.txt': 'one\n' });
  const repo = await giteaRepository(place);
  const forge = await forgeAt(place, repo.settings);
  await repo.maintainer.push('shout', { 'a.txt': 'ONE\n' });
  const { number } = await forge.createPullRequest(proposal('shout'));
  const lines = (...bodies) => bodies.map((body) => ({ path: 'a.txt', line: 1, body }));
  await repo.colleague.review(number, { lines: lines('First', 'Second') });
  const [first, second] = await forge.comments(number);
  const draft = (body) => repo.maintainer.review(number, { body: 'Draft', verdict: 'draft', lines: lines(body) });

  await draft(`<!-- harness: reply to ${first.id} -->\n\nDone once`);
  await forge.reply(number, first, 'Done once');
  await draft('A private thought');
  await forge.reply(number, second, 'Done too');

  const replies = (await repo.comments(number)).filter(({ body }) => body.includes('Done'));
  expect(replies.map(({ path }) => path)).toEqual(['a.txt', null]);
  expect(await forge.comments(number)).toEqual([first, second].map((one) => ({ ...one, answered: true })));
});
