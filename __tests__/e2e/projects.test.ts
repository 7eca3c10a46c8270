import { appendFileSync, cpSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { KEY, openTerminal } from '../support/terminal.ts';

/** One user's projects. Each has landed its feature, but for `asking`, which ran first and waits at its landing. */
async function projects(...names) {
  const place = project();
  const at = (name) => join(place.base, name);
  for (const name of ['asking', ...names]) {
    cpSync(place.root, at(name), { recursive: true });
    if (name === 'asking') appendFileSync(at('asking/harness.yaml'), 'checkpoints: feature\n');
    await place.expectExit(name === 'asking' ? 3 : 0, '--project', at(name), 'code');
  }
  const all = async () => JSON.parse((await place.expectExit(0, 'status', '--all', '--json')).stdout).projects;
  return { place, at, all, names: async () => (await all()).map(({ path }) => basename(path)) };
}

test('with no project, the list is empty', async () => {
  const place = project();
  expect(JSON.parse((await place.expectExit(0, 'status', '--all', '--json')).stdout)).toEqual({ projects: [] });
  expect((await place.expectExit(0, 'status', '--all')).stdout).toContain('No project has run');
});

test('status --all gives each status, follows every change, and outlasts projects that cannot be read', async () => {
  const { place, at, all, names } = await projects('shop', 'blog');
  const statusOf = async (name) => ({
    path: at(name),
    ...JSON.parse((await place.harness('--project', at(name), 'status', '--json')).stdout),
  });
  expect(await all()).toEqual([await statusOf('asking'), await statusOf('blog'), await statusOf('shop')]);
  expect((await place.harness('status', '--all')).stdout).toMatch(/asking +needs you +0\/1 +260 +Land a Feature a\?/);

  place.write({ '../blog/features.json': place.read('features.json').replace('"id": "a"', '"id": "b"') });
  await place.expectExit(0, '--project', at('asking'), 'skip');
  expect(await all()).toEqual([await statusOf('asking'), await statusOf('blog'), await statusOf('shop')]);

  renameSync(at('shop'), at('store'));
  appendFileSync(at('blog/.agent-harness/journal.jsonl'), '{"v":99}\n');
  expect(await names()).toEqual(['asking']);
  expect((await place.harness('status', '--all', '--json')).stderr).toMatch(/blog.*newer release[\s\S]*shop.*moved/);

  await place.expectExit(0, '--project', at('store'), 'code');
  appendFileSync(at('asking/.agent-harness/journal.jsonl'), 'rubbish\n');
  rmSync(at('blog'), { recursive: true });
  const { stdout } = await place.expectExit(0, 'status', '--all');
  expect(stdout).toMatch(/store +done[\s\S]*asking +unreadable .*damaged[\s\S]*blog +gone/);
  expect(stdout).not.toContain('shop');
});

test('outside a project the TUI lists them, opens one, comes back, and can start one in the folder', async () => {
  const { place, at } = await projects('shop');
  mkdirSync(at('empty'));
  const tui = openTerminal({ ...place, root: at('empty') }, ['tui', '--theme', 'high-contrast'], {
    cols: 80,
    rows: 24,
  });
  await tui.waitFor(/❯ asking +needs you .*\n.*shop +done/);
  // This theme underlines the cursor, and would draw a blank in its style as a dash.
  const isUnderlined = (row) => tui.xterm.buffer.active.getLine(row).getCell(2).isUnderline() !== 0;
  expect([1, 2, 3].map(isUnderlined)).toEqual([false, true, false]);
  tui.press(KEY.enter);
  await tui.waitFor(/Approve and land[\s\S]*q projects/);
  tui.press('q');
  await tui.waitFor('2 projects');

  place.write({ '../shop/harness.yaml': 'nonsense: 1\n' });
  tui.press(KEY.down + KEY.enter);
  await tui.waitFor(/❯ shop[\s\S]*unknown key/);
  await place.expectExit(0, '--project', at('asking'), 'approve');
  await tui.waitForGone('needs you');

  tui.press('+');
  await tui.waitFor('From an idea to tested');
  tui.press(KEY.ctrlC);
  expect(await tui.exited).toBe(0);
});
