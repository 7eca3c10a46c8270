import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { TURN_TOKENS } from '../support/project.ts';
import { FIXTURES, JOURNAL, recordedRun } from '../support/recorded-run.ts';

/** The old file is kept, and each of its entries is in the new one under its own number. */
function expectMigrated(place, stored) {
  expect(place.read('.agent-harness/journal.v1.jsonl')).toBe(stored);
  const stamps = stored
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .map(({ seq, at }) => ({ v: 2, seq, at }));
  expect(place.journal().slice(0, stamps.length)).toMatchObject(stamps);
}

test('a half-finished version 1 run opens whole', async () => {
  const place = recordedRun('version-1');
  expect(await place.status()).toMatchObject({
    phase: 'code',
    features: { total: 5, pending: 1, in_progress: 2, completed: 1, blocked: 1 },
    usage: { input: 1700, cache_write: 170, cache_read: 17000, output: 340, counted: 2210 },
    checkpoint: { kind: 'feature', feature: 's1-feat-002' },
  });
  expect(await place.receipt('s1-feat-001')).toMatchObject({
    verdict: 'verified',
    proof: null,
    measured: { rounds: 2 },
  });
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
  expectMigrated(place, stored);
});

/** Resumes to the end. The release had landed `a`, and had paid for `paidTurns` in this run. */
async function finish(name, paidTurns) {
  const place = recordedRun(name);
  const stored = place.read(JOURNAL);
  const receipt = JSON.parse(readFileSync(join(FIXTURES, name, 'receipt.json'), 'utf8'));
  expect((await place.status()).usage.counted).toBe(paidTurns * TURN_TOKENS);
  const { stderr } = await place.expectExit(0, 'resume', '--no-checkpoint');
  expect(stderr).toContain('Cap: 1M tokens');
  expect(stderr).not.toContain('not set →');
  expect(await place.status()).toMatchObject({
    stop_reason: 'converged',
    features: { pending: 0, in_progress: 0, blocked: 0 },
    usage: { counted: (paidTurns + place.turns().length) * TURN_TOKENS },
  });
  expect(await place.receipt('a')).toMatchObject(receipt);
  expectMigrated(place, stored);
  return place;
}

async function expectUndone(place, ids) {
  await place.expectExit(0, 'undo', ids[0], '-y');
  expect(Object.keys(place.statuses()).filter((id) => place.statuses()[id] === 'pending')).toEqual(ids);
  expect(Object.keys(place.statuses()).filter((id) => !existsSync(place.path(`${id}.txt`)))).toEqual(ids);
}

test("a run that was killed mid-turn finishes, with the edits in its lane, and the release's feature can be undone", async () => {
  const place = await finish('version-1-mid-turn', 3);
  expect(place.calls()).toEqual(['lucy b 1', 'peter b 1', 'lucy c 1', 'peter c 1']);
  expect(place.landed()).toEqual(['a', 'b', 'c']);
  expect(place.read('begun.txt')).toBe('begun\n');
  await expectUndone(place, ['a', 'b']);
});

test('a run that stopped at a checkpoint lands the feature that waited, with no further turn on it', async () => {
  const place = await finish('version-1-checkpoint', 4);
  expect(place.calls()).toEqual(['lucy c 1', 'peter c 1']);
  expect(place.landed()).toEqual(['a', 'b', 'c']);
  expect(await place.receipt('b')).toMatchObject({
    verdict: 'verified',
    measured: { usage: { counted: 2 * TURN_TOKENS } },
    model: { summary: 'Built b' },
  });
  await expectUndone(place, ['a']);
});

test('a checkpoint that the release opened is answered by its id', async () => {
  const place = recordedRun('version-1-checkpoint');
  expect((await place.status()).checkpoint).toMatchObject({ id: 'c31', kind: 'feature', feature: 'b' });
  await place.expectExit(0, 'approve', '--id', 'c31');
  await place.expectExit(3, 'resume');
  expect(place.landed()).toEqual(['a', 'b']);
});

test("a run that stopped in the plan phase goes on from Neo's objection", async () => {
  const place = await finish('version-1-planning', 5);
  expect(place.calls().filter((call) => !/^(lucy|peter) s2-/.test(call))).toEqual(['robin 2', 'neo 2', 'amy 1']);
  expect(place.turns('robin')[0].prompt).toContain('No export');
  expect(place.landed()).toEqual(['a', 's2-feat-001', 's2-feat-002', 's2-feat-003']);
  await expectUndone(place, ['a']);
});

test('a run of the second release that was killed mid-turn finishes, with the edits in its lane and its message', async () => {
  const place = await finish('second-release-mid-turn', 3);
  expect(place.calls()).toEqual(['lucy b 1', 'peter b 1', 'lucy c 1', 'peter c 1']);
  expect(place.read('begun.txt')).toBe('begun\n');
  expect(place.turns('lucy').map(({ prompt }) => prompt.includes('Keep it small'))).toEqual([false, true]);
  await expectUndone(place, ['a', 'b']);
});

test('a run of the second release that stopped at two checkpoints lands both features with no turn', async () => {
  const place = await finish('second-release-checkpoint', 4);
  expect(place.calls()).toEqual([]);
  expect(place.landed()).toEqual(['a', 'b', 'c']);
  await expectUndone(place, ['c']);
});

test('a run that the second release set aside for a small change goes on after it, with its own spend and message', async () => {
  const place = recordedRun('second-release-aside');
  expect(await place.status()).toMatchObject({ checkpoints: [{ id: 'c69' }], usage: { counted: TURN_TOKENS } });
  await place.expectExit(0, 'approve', '--answer', 'Red');
  await place.expectExit(0, 'resume');
  expect(await place.status()).toMatchObject({ checkpoints: [{ id: 'c33' }], usage: { counted: 5 * TURN_TOKENS } });
  await place.expectExit(0, 'approve', '--answer', 'Blue');
  expect((await place.expectExit(0, 'resume')).stderr).toContain('Cap: 1M tokens');
  expect(place.calls()).toEqual(['lucy s1-feat-001 2', 'peter s1-feat-001 2', 'lucy b 2', 'peter b 2']);
  expect(place.turns('lucy')[1].prompt).toContain('Keep it small');
  expect(await place.status()).toMatchObject({ stop_reason: 'converged', usage: { counted: 7 * TURN_TOKENS } });
  await expectUndone(place, ['a', 'b']);
});

test('a kill at any write of the migration loses nothing', async () => {
  const place = recordedRun('second-release-checkpoint');
  const [stored, status] = [place.read(JOURNAL), await place.status()];
  const killer = pathToFileURL(join(import.meta.dirname, 'crashes/kill-at-write.mjs'));
  // The copy and the new journal are each written, flushed and renamed.
  for (const write of [1, 2, 3, 4, 5, 6]) {
    Object.assign(place.env, { NODE_OPTIONS: `--import=${killer}`, KILL_AT_WRITE: String(write) });
    expect((await place.harness('say', 'Lost')).signal).toBe('SIGKILL');
    expect(place.read(JOURNAL)).toBe(stored);
  }
  place.env.NODE_OPTIONS = '';
  await place.expectExit(0, 'say', 'Kept');
  expectMigrated(place, stored);
  expect(await place.status()).toEqual(status);
});

test.each([
  [JOURNAL, (text) => `${text}{"v":3,"kind":"unheard of"}\n`],
  ['harness.yaml', (text) => text.replace('version: 1', 'version: 2')],
])('a newer %s is refused, and left as it is', async (file, renew) => {
  const place = recordedRun('version-1');
  const newer = renew(place.read(file));
  place.write({ [file]: newer });
  for (const command of ['resume', 'approve', 'status'])
    expect((await place.expectExit(2, command)).stderr).toMatch(/version [23].*Upgrade/);
  expect(place.read(file)).toBe(newer);
});

test('a criterion that Amy confirmed in the second release stays met, on her word and by no check', async () => {
  const place = recordedRun('second-release-confirmed');
  const { verdict, model } = JSON.parse(readFileSync(join(FIXTURES, 'second-release-confirmed/receipt.json'), 'utf8'));
  expect(await place.receipt('a')).toMatchObject({ verdict, model: { criteria: model.criteria }, checks: [] });
  const { stdout } = await place.expectExit(0, 'report');
  expect(stdout).toMatch(/1 criterion on Amy's word.*met, says Amy\. I ran it, and saw the total/s);
  expect(stdout).not.toMatch(/held|checks passed/);
});
