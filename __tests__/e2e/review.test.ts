import { expect, test } from 'vitest';
import { kindsIn, priceFile, shop, testFile } from '../support/shop.ts';

const SPECIAL = {
  'src/price.js': priceFile('if (count === 20) return 180;\n  return count * 10;'),
  'test/bulk.test.js': testFile("test('bulk', () => assert.equal(price(20), 180));"),
};

test('evidence must be there, and a cited file and line must exist', async () => {
  const sound = [
    'src/price.js:3, tested at `test/price.test.js:4`.',
    'See price.js lines 1-3, as Node.js runs it on example.com:8080',
    'It prints "in.txt:7: bad line" (src/price.js:2), and writes dist/out.js',
    'docs/gone.md:1 was removed',
    'The tests pass',
  ];
  const faulty = [
    [null, 'Peter gave no evidence'],
    [' ', 'Peter gave no evidence'],
    ['src/price.js:900', 'Peter cited src/price.js:900, and that file has 3 lines'],
    ['src/price.js:1 and price.js, line 4', 'Peter cited price.js:4, and that file has 3 lines'],
    ['src/price.js:1 and [src/ghost.js#L2]', 'Peter cited src/ghost.js, which does not exist'],
    ['It is in lib/ghost.py.', 'Peter cited lib/ghost.py, which does not exist'],
  ];
  const given = [...sound, ...faulty.map(([evidence]) => evidence)];
  const place = shop([{ 'docs/gone.md': null }], {
    features: [{ id: 'a', acceptance_criteria: [...given, 'absolute'].map((_, index) => `Criterion ${index}`) }],
    files: { 'docs/gone.md': 'Gone\n', '../evidence.json': given },
    script: {
      peter(_, { folder, read }) {
        const all = [...JSON.parse(read(`${folder}/evidence.json`)), `${process.cwd()}/src/price.js:3`];
        return { criteria: all.map((evidence, position) => ({ index: position + 1, met: true, evidence })) };
      },
    },
  });
  await place.expectExit(0, 'code');
  const { verdict, model, attention } = await place.receipt('a');
  expect(model.criteria.map(({ doubt }) => doubt)).toEqual([
    ...sound.map(() => null),
    ...faulty.map(([, why]) => why),
    null,
  ]);
  expect([verdict, attention.length, place.calls().length]).toEqual(['unverified', faulty.length, 2]);
  expect((await place.harness('report', 'a')).stdout).toMatch(
    /^## Needs your attention\n\n- a is not fully checked: For criterion 6/,
  );
});

test('a reviewer written for the release lands the feature, and what he leaves unjudged needs attention', async () => {
  const place = shop([{ ...SPECIAL, 'test/price.test.js': null }]);
  await place.expectExit(0, 'code');
  expect(place.turns('peter')[0].prompt).toMatch(
    /\[1\] The test file test\/price.* was deleted\.\n- \[2\] src\/price\.js:2 singles out 20/,
  );
  const { attention } = await place.status();
  expect(attention.slice(0, 2)).toMatchObject([
    { kind: 'weakened_check', feature: 'a' },
    { kind: 'special_case', feature: 'a', path: 'src/price.js', line: 2 },
  ]);
  expect(await place.receipt('a')).toMatchObject({ verdict: 'verified', attention });
});

test('a concern that Peter rejects goes back to Lucy, and it takes a reason to clear one', async () => {
  const peter = ({ round }, { allMet }) => ({
    criteria: allMet,
    judgements:
      round === 1
        ? [{ index: 2, justified: false, reason: 'Twenty-one is wrong' }]
        : [
            { index: 1, justified: true, reason: null },
            { index: 2, justified: true, reason: 'Only twenty is on offer' },
          ],
  });
  const place = shop([{ ...SPECIAL, 'test/price.test.js': null }], { script: { peter } });
  await place.expectExit(0, 'code');
  expect(place.turns('lucy')[1].prompt).toMatch(/Not justified: src\/price\.js:2 .*Twenty-one is wrong/);
  expect(kindsIn(await place.status()).filter((kind) => kind !== 'unnoticed_break')).toEqual(['weakened_check']);
  expect((await place.harness('report', 'a')).stdout).toMatch(/Justified: .*Only twenty is on offer/);
});
