import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TOKEN_VARIABLE } from '../../support/forge-people.ts';
import { FORGES, hosted } from './support.ts';

test.for(Object.keys(FORGES))("on %s, a stranger's words are shown to the user and reach no prompt", async (kind) => {
  const { place, forge } = await hosted(kind, { features: null, settings: { bots: ['reviewbot'] } });
  const { stranger, colleague, reviewbot } = forge;
  const good = await stranger.openIssue({ title: 'Good', body: 'Add a file. <!-- FOREIGN hidden -->' });
  const edited = await stranger.openIssue({ title: 'Edited', body: 'Harmless' });
  await stranger.openIssue({ title: 'FOREIGN unlabelled' });
  for (const number of [good, edited]) await colleague.label(number, 'agent');
  await stranger.editIssue(edited, { body: 'FOREIGN edit' });
  await stranger.comment(good, 'FOREIGN on the issue');

  const { stderr } = await place.expectExit(0, 'code', '--label', 'agent', '--no-checkpoint');
  expect(stderr).toContain(`Issue ${edited} is left out`);
  const [pull, ...others] = await forge.pullRequests();
  expect([pull.title, others]).toEqual(['Good', []]);

  await colleague.editIssue(good, { title: 'Renamed' });
  await place.propose('--label', 'agent');
  expect(await forge.pullRequests()).toHaveLength(1);

  await stranger.comment(pull.number, 'FOREIGN \u001b[2Jconversation');
  await stranger.review(pull.number, {
    body: 'FOREIGN review',
    lines: [{ path: 'issue-1.txt', line: 1, body: 'FOREIGN line' }],
  });
  expect(await place.follow()).toMatch(/no agent will see, since stranger has no write access: "FOREIGN conversation"/);
  expect(place.turns()).toHaveLength(2);

  await colleague.comment(pull.number, 'In the conversation <!-- FOREIGN hidden -->');
  await colleague.review(pull.number, { body: 'In a review', verdict: 'changes_requested' });
  await reviewbot.review(pull.number, { lines: [{ path: 'issue-1.txt', line: 1, body: 'From a bot' }] });
  await place.follow();
  await place.follow();
  expect(place.turns()).toHaveLength(4);
  for (const words of ['In the conversation', 'In a review', 'From a bot']) expect(place.prompts()[2]).toContain(words);
  expect(await place.replies(pull)).toHaveLength(3);
  expect(place.prompts().join()).not.toContain('FOREIGN');
  expect(place.filesWith('FOREIGN')).toEqual([]);
});

test('the token reaches set-up, and no agent, gate, hook, command line or stored file', async () => {
  const dump = (name) => `env >> "$HOME/../${name}.env"`;
  const config = {
    setup: `${dump('setup')}; echo "$${TOKEN_VARIABLE}"`,
    gates: [{ name: 'test', run: `${dump('gate')}; git config --list >> "$HOME/../gate.env"` }],
  };
  const script = {
    lucy({ feature }, { write, sh, folder }) {
      write(`${feature}.txt`, 'done\n');
      write(`${folder}/lane.env`, sh('git config --list; ps -eo args'));
      return { outcome: 'done', summary: 'Done' };
    },
  };
  const { place, forge } = await hosted('gitea', { config, script });
  const { token } = forge.maintainer;
  const seen = (name) => readFileSync(join(place.base, `${name}.env`), 'utf8');
  place.write({ '.git/hooks/pre-commit': `#!/bin/sh\n${dump('hook')}\n` });
  chmodSync(place.path('.git/hooks/pre-commit'), 0o755);
  Object.assign(place.env, { GH_TOKEN: 'another-token-of-theirs', NPM_AUTH: `Bearer ${token}` });
  place.git('remote', 'set-url', 'origin', place.git('remote', 'get-url', 'origin').replace(/:[^:/]+@/, `:${token}@`));

  const pull = await place.propose('--pr-each');
  await forge.colleague.comment(pull.number, `The log shows ${token}`);
  await forge.maintainer.status(await place.tip(pull), { name: 'ci', state: 'failure', description: token });
  // The run is then unfinished, so its lanes stay to be searched.
  await place.expectExit(0, 'reset', '--to', 'code', '-y');
  await place.follow();

  expect(place.turns()).toHaveLength(4);
  expect(seen('setup')).toContain(token);
  for (const text of [seen('gate'), seen('hook'), seen('lane'), JSON.stringify(place.turns())])
    expect(text).not.toMatch(new RegExp(`${token}|another-token-of-theirs`));
  expect(place.storedWith('pushing-is-off-in-a-lane')).not.toEqual([]);
  const stored = place.storedWith(token).filter((file) => !file.includes('/.git/logs/'));
  expect(stored).toEqual([place.path('.git/config')]);
});
