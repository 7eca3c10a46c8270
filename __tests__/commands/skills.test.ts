import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { scratch } from '../support/scratch.ts';

test.each([
  [[], '.claude/skills/agent-harness/SKILL.md', '.claude/commands/agent-harness-status.md'],
  [['--agent', 'opencode'], '.opencode/commands/agent-harness.md', '.opencode/commands/agent-harness-status.md'],
])('skills install %j writes commands that call the CLI', async (flags, main, shortcut) => {
  const place = scratch();
  expect((await place.harness('skills', 'install', ...flags)).exitCode).toBe(0);
  expect(place.read(main)).toContain('`harness $ARGUMENTS`');
  expect(place.read(shortcut)).toContain('`harness status $ARGUMENTS`');
  expect(parse(place.read(main).split('---')[1]).description).toMatch(/harness/);
});

test('a second install renews our files and keeps the user’s', async () => {
  const [theirs, ours] = ['.claude/skills/agent-harness/SKILL.md', '.claude/commands/agent-harness-code.md'];
  const place = scratch({ [theirs]: 'Mine.\n' });
  await place.harness('skills', 'install');
  const current = place.read(ours);
  place.write({ [ours]: current.replace('in the shell', 'as before') });
  expect((await place.harness('skills', 'install')).stderr).toContain(`Kept ${theirs}`);
  expect([place.read(theirs), place.read(ours)]).toEqual(['Mine.\n', current]);
});
