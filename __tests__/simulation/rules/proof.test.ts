// What a run does about each grade. The measurements that give the grades are tested in e2e and in the proof's own suite.
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { DISCOUNT, GOOD_TEST, HOLLOW_TEST, priceFile, shopSettings } from '../../support/shop.ts';
import { simulate } from '../scripted/simulate.ts';

const ONE_ROUND = ['lucy a 1', 'peter a 1'];
const TWO_ROUNDS = ['lucy a 1', 'lucy a 2', 'peter a 2'];
const REQUIRED = { proof: { mode: 'require' } };

const proof = (files) => ({
  grade: Object.entries(GOOD_TEST).every(([path, text]) => files[path] === text) ? 'proven' : 'unproven',
  reason: 'So it was measured.',
  noAnswer: null,
});

function shop(rounds, { config, script = {} }) {
  const gates = [{ name: 'test', run: '! grep -rq throw test' }];
  return simulate({ ...shopSettings(rounds, { config: { gates, ...config }, script }), proof });
}

test.each([
  ['record', expect.objectContaining({ grade: 'unproven' })],
  ['off', null],
])('with mode %s, a hollow test goes straight to Peter', async (mode, proof) => {
  const place = shop([{ ...DISCOUNT, ...HOLLOW_TEST }], { config: { proof: { mode } } });
  await place.expectExit(0, 'code');
  expect([place.calls(), (await place.receipt('a')).proof]).toEqual([ONE_ROUND, proof]);
});

test.each([
  ['turns the gates red', { 'test/bulk.test.js': 'throw 1;\n' }],
  ['is given up', { reply: { outcome: 'blocked' } }],
])('if the last round, which is for better tests, %s, the work from before it lands', async (_what, second) => {
  const place = shop([DISCOUNT, second], { config: { rounds: { code: 1 } } });
  await place.expectExit(0, 'code');
  expect([place.calls(), place.landed()]).toEqual([TWO_ROUNDS, ['a']]);
  expect(readdirSync(place.path('test'))).toEqual(['price.test.js']);
  expect((await place.receipt('a')).proof.grade).toBe('unproven');
});

describe('with mode require', () => {
  test('an unproven change is a red gate, which cannot be overridden', async () => {
    const place = shop([DISCOUNT, HOLLOW_TEST, GOOD_TEST], { config: { ...REQUIRED, rounds: { code: 2 } } });
    await place.expectExit(3, 'code');
    expect((await place.expectExit(2, 'approve')).stderr).toContain('does not offer approve');
    await place.expectExit(0, 'revise', 'Go on');
    await place.expectExit(0, 'resume');
    expect(place.calls()).toEqual(['lucy a 1', 'lucy a 2', 'lucy a 3', 'peter a 3']);
  });

  test("Lucy's reason for having no test goes to Peter, and exempts the change once he accepts it", async () => {
    const reply = { untested_because: 'It only moves a factor' };
    const peter = ({ round }, { allMet }) => ({
      criteria: allMet,
      judgements: [{ index: 1, justified: round > 1, reason: round > 1 ? 'It does' : 'That is new behaviour' }],
    });
    const rounds = [
      { ...DISCOUNT, reply },
      { 'src/price.js': priceFile('return 10 * count;'), reply },
    ];
    const place = shop(rounds, { config: REQUIRED, script: { peter } });
    await place.expectExit(0, 'code');
    expect(place.calls()).toEqual([...ONE_ROUND, 'lucy a 2', 'peter a 2']);
    expect(place.turns('peter')[0].prompt).toContain(reply.untested_because);
    expect(await place.receipt('a')).toMatchObject({
      proof: { grade: 'exempt', reason: expect.stringContaining(reply.untested_because) },
      attention: [],
    });
  });

  test('a reason that Peter does not judge exempts nothing, and the work goes back to Lucy', async () => {
    const place = shop([{ ...DISCOUNT, reply: { untested_because: 'N/A' } }, GOOD_TEST], { config: REQUIRED });
    await place.expectExit(0, 'code');
    expect(place.calls()).toEqual([...ONE_ROUND, 'lucy a 2', 'peter a 2']);
    expect(place.turns('peter')[0].prompt).toContain('[1] Lucy says that no test could show this change: N/A');
    expect(place.turns('lucy')[1].prompt).toContain('Peter did not accept your reason');
    expect((await place.receipt('a')).proof.grade).toBe('proven');
  });
});

test('by default, work whose reason Peter does not judge lands as unproven', async () => {
  const place = shop([{ ...DISCOUNT, reply: { untested_because: 'N/A' } }], {});
  await place.expectExit(0, 'code');
  expect(await place.receipt('a')).toMatchObject({ proof: { grade: 'unproven' }, attention: [{ kind: 'unproven' }] });
});

const GAPS = {
  lines: [{ path: 'src/price.js', run: [2], notRun: [5, 6] }],
  excuses: [{ path: 'src/price.js', line: 9, reason: 'Only on Windows' }],
};
const measuredAs = (found, settings = shopSettings([DISCOUNT, DISCOUNT], { config: { gates: [] } })) =>
  simulate({ ...settings, proof: () => ({ reason: 'So it was measured.', noAnswer: null, ...GAPS, ...found }) });

test("Lucy's extra round and Peter get the same gaps, and the grade has its lines", async () => {
  const place = measuredAs({ grade: 'unproven' });
  await place.expectExit(0, 'code');
  for (const { prompt } of [place.turns('lucy')[1], place.turns('peter')[0]]) {
    expect(prompt).toContain('The tests run 1 of 3 lines.\nsrc/price.js:5: No test runs 2 changed lines, from 5 to 6.');
    expect(prompt).toMatch(/src\/price\.js:9: .*Only on Windows/);
  }
  expect((await place.status()).attention).toContainEqual(
    expect.objectContaining({ kind: 'unproven', text: expect.stringContaining('1 of 3 lines') }),
  );
});

test("an exempt change's lines that no test runs are listed", async () => {
  const place = measuredAs({ grade: 'exempt' });
  await place.expectExit(0, 'code');
  expect((await place.receipt('a')).attention).toContainEqual(
    expect.objectContaining({ kind: 'not_run', path: 'src/price.js', line: 5 }),
  );
});

test('a cause that Lucy cannot change earns no extra round, and is told once for the run', async () => {
  const reason = 'The tests need a service.';
  const place = measuredAs({ grade: 'unproven', noAnswer: 'sandbox', reason }, { features: ['a', 'b'] });
  const { stderr } = await place.expectExit(0, 'code');
  expect(place.calls()).toEqual([...ONE_ROUND, 'lucy b 1', 'peter b 1']);
  const report = JSON.parse((await place.expectExit(0, 'report', '--json')).stdout);
  for (const { attention } of [await place.status(), report])
    expect(attention.filter(({ kind }) => kind === 'unproven')).toEqual([
      { kind: 'unproven', feature: null, text: reason, path: null, line: null },
    ]);
  // Once as it happens, and once in the summary.
  expect(stderr.split(reason)).toHaveLength(3);
});
