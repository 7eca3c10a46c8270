import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DISCOUNT, GOOD_TEST, priceFile, shop, testFile } from '../support/shop.ts';

/** The user's discount is uncommitted, and has no test. */
function untested(rounds, settings = {}) {
  const place = shop(rounds, settings);
  place.write(DISCOUNT);
  return place;
}

test('only test files reach the checkout, nothing is committed, and a second call costs no turn', async () => {
  const others = { 'src/price.js': priceFile('return 0;'), 'notes.md': 'Mine', 'test/price.test.js': null };
  const place = untested([{ ...GOOD_TEST, ...others, 'test/kept/a.test.js': '' }], {
    config: { policy: { protected: ['test/kept'] } },
  });
  const head = place.git('rev-parse', 'HEAD');
  const { stdout } = await place.expectExit(0, 'prove', '--fix');
  expect(stdout).toMatch(/Wrote test\/bulk\.test\.js\.[\s\S]*src\/price\.js was left out[\s\S]*\nProven\./);
  expect(place.turns('lucy')[0].prompt).toContain('count >= 20');
  expect(place.git('status', '--short').trim().split('\n')).toEqual(['M src/price.js', '?? test/bulk.test.js']);
  expect([place.read('src/price.js'), place.git('rev-parse', 'HEAD')]).toEqual([DISCOUNT['src/price.js'], head]);

  expect((await place.expectExit(0, 'prove', '--fix')).stdout).toContain('no test is missing');
  expect(place.turns()).toHaveLength(1);
});

test('a test that shows a bug stays, and the source is left alone', async () => {
  const place = untested([{ 'test/bug.test.js': testFile("test('from 19', () => assert.equal(price(19), 171));") }]);
  const { stdout } = await place.expectExit(1, 'prove', '--fix');
  expect(stdout).toMatch(/these fail: "from 19"\. .*bug/);
  expect([existsSync(place.path('test/bug.test.js')), place.read('src/price.js')]).toEqual([
    true,
    DISCOUNT['src/price.js'],
  ]);
});

test("the user's edit meanwhile is kept, and so is Lucy's version", async () => {
  const lucy = async (_, { write, mark, until }) => {
    write('test/price.test.js', '// hers\n');
    mark('working');
    await until('go');
    return { outcome: 'done' };
  };
  const place = untested([], { script: { lucy } });
  const fixing = place.start('prove', '--fix');
  await place.reached('working');
  place.write({ 'test/price.test.js': '// mine\n' });
  place.release('go');
  const { exitCode, stdout } = await fixing;
  const [, hers] = /you changed that file meanwhile\. Her version is (.*)/.exec(stdout);
  expect([exitCode, place.read('test/price.test.js'), place.read(hers)]).toEqual([3, '// mine\n', '// hers\n']);
});

test('the budget stops her, and is refused without --fix', async () => {
  const lucy = async (_, { emit, until }) => {
    emit({ type: 'usage', input: 5000, output: 0 });
    await until('never');
  };
  const place = untested([], { script: { lucy } });
  expect((await place.expectExit(3, 'prove', '--fix', '--budget', '1k')).stdout).toContain('stopped at the cap of 1k');
  await place.expectExit(2, 'prove', '--budget', '1k');
});
