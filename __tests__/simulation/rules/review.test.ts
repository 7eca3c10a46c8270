import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { kindsIn } from '../../support/shop.ts';
import { simulate } from '../scripted/simulate.ts';

test('a criterion that Amy disproves is unverified until its fix lands, and again if that is undone', async () => {
  const amy = ({ round }) => ({
    failures: round === 1 ? [{ kind: 'code', title: 'It crashes', feature: 'a', index: 1 }] : [],
    observations: ['The help is hard to find'],
  });
  const place = simulate({ script: { amy }, config: { checkpoints: 'feature' } });
  await place.expectExit(3, 'code');
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  await place.expectExit(3, 'test');
  expect(await place.receipt('a')).toMatchObject({ verdict: 'unverified', model: { criteria: [{ met: false }] } });
  const status = await place.status();
  expect(kindsIn(status)).toEqual(['unverified', 'finding', 'observation']);
  rmSync(place.path('.agent-harness/state.json'));
  expect((await place.status()).attention).toEqual(status.attention);

  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect((await place.receipt('a')).verdict).toBe('verified');
  expect((await place.status()).attention).toMatchObject([{ kind: 'observation', feature: null }]);
  expect((await place.harness('report')).stdout).toContain('- Observation: The help is hard to find');

  await place.expectExit(0, 'undo', place.landed()[1], '-y');
  expect((await place.receipt('a')).verdict).toBe('unverified');
});

test('attention is worst first, and is of the latest run', async () => {
  const place = simulate({
    features: ['a', 'b', 'c', 'd'],
    script: {
      lucy: ({ feature }) => (feature === 'c' ? { outcome: 'blocked', summary: 'No key' } : undefined),
      peter: ({ feature }) => ({
        criteria: [{ index: 1, met: true, evidence: feature === 'b' ? null : 'Seen' }],
        findings: feature === 'a' ? [{ severity: 'minor', title: 'A typo', path: 'a.txt' }] : [],
      }),
    },
  });
  await place.expectExit(3, 'code');
  const { attention } = await place.status();
  expect(attention.map(({ kind, feature }) => `${kind} ${feature}`)).toEqual([
    'blocked c',
    'unverified b',
    'finding a',
  ]);
  expect(JSON.parse((await place.harness('report', '--json')).stdout).attention).toEqual(attention);
  expect((await place.harness('status')).stdout).toMatch(
    /^Needs your attention:\n- c is blocked: No key.*\n- b is.*\n- a, finding: A typo \(a\.txt\)\n/,
  );

  place.setScript({});
  await place.expectExit(0, 'retry', 'c');
  await place.expectExit(0, 'code');
  expect((await place.status()).attention).toEqual([]);
  expect((await place.harness('status')).stdout).toMatch(/^From earlier runs.*\n.*\n.*A typo/);
});
