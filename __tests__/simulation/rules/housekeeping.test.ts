import { existsSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

const backups = (place) =>
  readdirSync(place.path('.agent-harness/trash')).map((name) => `.agent-harness/trash/${name}`);

test('logs are picked by phase, feature and round', async () => {
  const place = simulate({
    features: [],
    script: {
      peter: ({ feature, round }) => (feature === 's2-feat-002' && round === 1 ? { summary: 'No.' } : undefined),
    },
  });
  await place.expectExit(0, 'run', 'Export', '--no-checkpoint');
  const speakers = async (...args) =>
    [...(await place.expectExit(0, 'logs', ...args)).stdout.matchAll(/(\w+) is at work/g)].map(([, name]) => name);
  expect(await speakers('plan')).toEqual(['jeff', 'robin', 'neo']);
  expect(await speakers('test')).toEqual(['amy']);
  expect(await speakers('--feature', 's2-feat-002')).toEqual(['lucy', 'peter', 'lucy', 'peter']);
  expect(await speakers('code', '--round', '2')).toEqual(['lucy', 'peter']);
  expect((await place.harness('logs', 'plan')).stdout).toContain('plan/final_plan.md');
});

test('reset --to test runs Amy again, after a backup', async () => {
  const place = simulate();
  await place.expectExit(0, 'run', '--no-checkpoint');
  await place.expectExit(2, 'reset', '--to', 'test');
  await place.expectExit(0, 'reset', '--to', 'test', '-y');
  expect(existsSync(place.path(`${backups(place)[0]}/test/amy_r1.md`))).toBe(true);
  await place.expectExit(0, 'resume');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'amy 1', 'amy 1']);
});

test("reset --to plan plans an earlier run's idea again, and its dropped sprint is not built", async () => {
  const place = simulate({ features: [] });
  await place.expectExit(0, 'plan', 'Export to CSV', '--no-checkpoint');
  await place.expectExit(0, 'code', '--once');
  expect((await place.expectExit(0, 'reset', '--to', 'plan', '-y')).stderr).toContain('sprint-002 is now on hold');
  place.setScript({ robin: (_, { sprint }) => ({ sprint: sprint('Delta') }) });
  await place.expectExit(0, 'resume', '--no-checkpoint');
  expect(place.turns('jeff')[1].prompt).toContain('Export to CSV');
  expect(place.turns('robin')[1].prompt).not.toContain('Beta');
  expect(place.landed()).toEqual(['s2-feat-001', 's3-feat-001']);
});

test("commands work after the last run's --board and --config files are deleted", async () => {
  const place = simulate({ files: { 'chores.md': '- [ ] Sweep\n', 'night.yaml': 'parallel: 2\n' } });
  await place.expectExit(0, 'code', '--board', 'chores.md', '--config', 'night.yaml');
  for (const file of ['chores.md', 'night.yaml']) rmSync(place.path(file));
  expect((await place.expectExit(0, 'status')).stdout).toContain('Next feature: a');
  await place.expectExit(0, 'report');
  await place.expectExit(0, 'reset', '--all', '-y');
});

test('logs can be read while the board is broken', async () => {
  const place = simulate();
  await place.expectExit(0, 'code');
  place.write({ 'features.json': '{' });
  expect((await place.expectExit(0, 'logs')).stdout).toContain('lucy is at work');
});

const TRANSCRIPTS = '.agent-harness/transcripts';
const LONG_AGO = new Date('2001-01-01');

const transcripts = (place) => readdirSync(place.path(TRANSCRIPTS)).filter((name) => name.endsWith('.jsonl'));

function age(place) {
  for (const name of transcripts(place)) utimesSync(place.path(join(TRANSCRIPTS, name)), LONG_AGO, LONG_AGO);
}

test('old transcripts are pruned once their run is over, but for those of a feature that has not landed', async () => {
  const lucy = ({ feature }) => (feature === 'b' ? { outcome: 'blocked', summary: 'No', notes: '' } : undefined);
  const place = simulate({ features: ['a', 'b'], script: { lucy }, config: { checkpoints: 'feature' } });
  await place.expectExit(3, 'code');
  await place.expectExit(0, 'approve');
  age(place);
  const before = transcripts(place);
  await place.expectExit(3, 'resume');
  expect(transcripts(place)).toEqual(before);

  await place.expectExit(0, 'code', '--on-code-exhausted', 'advance');
  expect(transcripts(place)).toEqual(before.filter((name) => /-b-\w+\.jsonl$/.test(name)));
  expect((await place.expectExit(0, 'logs')).stderr).toMatch(/`keep`.*pruned \d+ old transcripts/);
  expect((await place.receipt('a')).verdict).toBe('verified');
});
