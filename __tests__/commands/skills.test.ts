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

test('the stop hook joins the settings that are there, and twice is once', async () => {
  const theirs = { model: 'x', hooks: { Stop: [{ hooks: [{ type: 'command', command: 'say done' }] }] } };
  const saved = `\uFEFF${JSON.stringify(theirs, null, '\t').replaceAll('\n', '\r\n')}`;
  for (const [files, before] of [
    [{}, []],
    [{ '.claude/settings.json': saved }, theirs.hooks.Stop],
  ]) {
    const place = scratch(files);
    await place.harness('skills', 'install', '--stop-hook');
    const once = place.read('.claude/settings.json');
    expect(JSON.parse(once.replace('\uFEFF', '')).hooks.Stop).toMatchObject([
      ...before,
      { hooks: [{ command: expect.stringContaining('.claude/prove.sh') }] },
    ]);
    expect(once.includes('"model": "x",\r\n\t"hooks"')).toBe(before.length > 0);
    expect(place.read('.claude/prove.sh')).toContain('harness prove');
    await place.harness('skills', 'install', '--stop-hook');
    expect(place.read('.claude/settings.json')).toBe(once);
  }
});

test('settings that cannot be read are left as they are', async () => {
  const place = scratch({ '.claude/settings.json': '{\n  "hooks": \n}' });
  const { exitCode, stderr } = await place.harness('skills', 'install', '--stop-hook');
  expect([exitCode, place.read('.claude/settings.json')]).toEqual([2, '{\n  "hooks": \n}']);
  expect(stderr).toContain('settings.json:3');
});
