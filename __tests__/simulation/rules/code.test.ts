import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

test('a minor finding holds nothing back', async () => {
  const place = simulate({
    script: { peter: (_, { allMet }) => ({ findings: [{ severity: 'minor', title: 'A name' }], criteria: allMet }) },
  });
  await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
});

test('with no gates it says so, and marks what lands as unverified', async () => {
  const place = simulate({ config: null });
  const { stderr } = await place.expectExit(0, 'code');
  expect(stderr).toContain('No gates were found');
  expect(stderr).toContain('a is not fully checked');
});

test('two rounds that change nothing end the rounds, and red gates cannot be approved', async () => {
  const place = simulate({
    script: {
      lucy: (_, { write }) => {
        write('red', '');
        return { outcome: 'done' };
      },
    },
  });
  await place.expectExit(3, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'lucy a 2', 'lucy a 3']);
  expect((await place.status()).checkpoint).toMatchObject({ kind: 'exhausted', feature: 'a' });
  expect((await place.expectExit(2, 'approve')).stderr).toContain('does not offer approve');
  expect(place.landed()).toEqual([]);
});

test('approving an exhausted feature lands it as overridden', async () => {
  const place = simulate({ script: { peter: () => ({ findings: [{ severity: 'blocker', title: 'Never' }] }) } });
  await place.expectExit(3, 'code', '--max-rounds', '2');
  await place.expectExit(0, 'approve');
  expect((await place.expectExit(0, 'resume')).stderr).toContain('a is landed over objections');
  expect(place.landed()).toEqual(['a']);
  expect(place.turns('lucy')).toHaveLength(2);
});

test('Robin can split an exhausted feature, which then waits for its parts', async () => {
  const place = simulate({
    features: ['big', { id: 'after', dependencies: ['big'] }],
    script: {
      peter: ({ feature }) => (feature === 'big' ? { summary: 'Too much.' } : undefined),
    },
  });
  await place.expectExit(3, 'code', '--max-rounds', '1');
  await place.expectExit(0, 'revise', 'split');
  place.setScript({ robin: (_, { sprint }) => ({ sprint: sprint('Left', 'Right') }) });
  await place.expectExit(0, 'resume');
  const subjects = place.commits().map(({ message }) => message.split('\n')[0]);
  expect(subjects).toEqual(['feat: Left', 'feat: Right', 'feat: Feature big', 'feat: Feature after']);
});

test('gates that are red before any work stop at a problem, and Lucy may then fix them', async () => {
  const place = simulate({ files: { red: '' }, script: { lucy: (_, { sh }) => void sh('rm -f red') } });
  await place.expectExit(3, 'code');
  expect((await place.status()).checkpoint.kind).toBe('problem');
  expect(place.turns()).toEqual([]);
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect(place.turns('lucy')[0].prompt).toContain('Red before you began');
  expect(place.landed()).toEqual(['a']);
});

test('a gate that passes on its second try costs no round, and is on record as flaky', async () => {
  const run = 'test ! -e a.txt || test -e "$HOME/seen" || { touch "$HOME/seen"; exit 1; }';
  const place = simulate({ config: { gates: [{ name: 'test', run }] } });
  expect((await place.expectExit(0, 'code')).stderr).toContain('test passed (flaky)');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
});

test('--once and --feature run one feature', async () => {
  const place = simulate({ features: ['a', 'b', 'c', { id: 'd', dependencies: ['b'] }] });
  await place.expectExit(0, 'code', '--once');
  await place.expectExit(0, 'code', '--feature', 'c');
  expect((await place.expectExit(2, 'code', '--feature', 'd')).stderr).toContain('d waits for b');
  expect(place.landed()).toEqual(['a', 'c']);
});

test("a project's own prompt replaces a persona's, or extends it", async () => {
  const place = simulate({
    files: { 'lucy.md': '{{default}}\n\nWrite British English.', 'peter.md': 'Be brief.' },
    config: { personas: { lucy: { prompt: 'lucy.md' }, peter: { prompt: 'peter.md' } } },
  });
  await place.expectExit(0, 'code');
  const [lucy, peter] = place.turns();
  expect(lucy.prompt).toMatch(/You are Lucy[\s\S]*Write British English/);
  expect(peter.prompt).toMatch(/^Be brief/);
});

test('a blocked feature gives its reason in one whole sentence', async () => {
  const place = simulate({ script: { lucy: (_, { write }) => void write('red', '') } });
  await place.expectExit(3, 'code', '--no-checkpoint', '--max-rounds', '1');
  expect((await place.receipt('a')).blocked_reason).toBe(
    'It is not done after 1 round: Gate test (`test ! -e red`) exited with 1',
  );
});
