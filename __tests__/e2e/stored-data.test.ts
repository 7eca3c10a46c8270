// fixtures/version-1 is a run that release 0.1.0 left when it was killed. Never record it again: add another.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const JOURNAL = '.agent-harness/journal.jsonl';

function recordedRun(version) {
  const fixture = join(import.meta.dirname, 'fixtures', version);
  const place = project({ features: null, config: null, git: false });
  place.git('init', '-q');
  const input = readFileSync(join(fixture, 'repository.fast-export'));
  execFileSync('git', ['fast-import', '--quiet'], { cwd: place.root, env: place.env, input });
  place.git('reset', '-q', '--hard');
  cpSync(join(fixture, 'checkout'), place.root, { recursive: true });
  return place;
}

test('a half-finished version 1 run opens whole', async () => {
  const place = recordedRun('version-1');
  expect(await place.status()).toMatchObject({
    phase: 'code',
    features: { total: 5, pending: 1, in_progress: 2, completed: 1, blocked: 1 },
    usage: { input: 1700, cache_write: 170, cache_read: 17000, output: 340, counted: 2210 },
    checkpoint: { kind: 'feature', feature: 's1-feat-002' },
  });
  expect(await place.receipt('s1-feat-001')).toMatchObject({ verdict: 'verified', measured: { rounds: 2 } });
  expect((await place.expectExit(0, 'logs', '--feature', 's1-feat-002')).stdout).toContain('peter is at work');
});

test('a half-finished version 1 run resumes, and repeats no finished turn', async () => {
  const place = recordedRun('version-1');
  const stored = place.read(JOURNAL);
  await place.expectExit(0, 'retry', 's1-feat-003');
  const { stderr } = await place.expectExit(0, 'resume', '--no-checkpoint');
  expect(stderr).toContain('Cap: 1M tokens');
  expect(place.calls().sort()).toEqual([
    'amy 1',
    ...['lucy', 'peter'].flatMap((persona) => ['003 2', '004 2', '005 1'].map((turn) => `${persona} s1-feat-${turn}`)),
  ]);
  const cutShort = place.turns('lucy').find(({ feature }) => feature === 's1-feat-004');
  expect(cutShort.prompt).toMatch(/By month[\s\S]*Keep it small/);
  expect(place.landed()).toHaveLength(5);
  expect(place.read('begun.txt')).toBe('begun\n');
  expect(place.read(JOURNAL).startsWith(stored)).toBe(true);
});

test.each([
  [JOURNAL, (text) => `${text}{"v":2,"kind":"unheard of"}\n`],
  ['harness.yaml', (text) => text.replace('version: 1', 'version: 2')],
])('a newer %s is refused, and left as it is', async (file, renew) => {
  const place = recordedRun('version-1');
  const newer = renew(place.read(file));
  place.write({ [file]: newer });
  for (const command of ['resume', 'approve', 'status'])
    expect((await place.expectExit(2, command)).stderr).toMatch(/version 2.*Upgrade/);
  expect(place.read(file)).toBe(newer);
});
