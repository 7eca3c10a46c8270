import { expect, test } from 'vitest';
import { sortedChange } from '../../source/proof/change.ts';
import { findSpecialCases } from '../../source/proof/special-cases.ts';
import { gitIn } from '../../source/workspace/git.ts';
import { repository } from '../support/scratch.ts';

const js = (body, checks) => ({
  'src/f.js': `export function f(x, y) {\n  ${body}\n}\n`,
  'test/f.test.js': `import { test } from 'node:test';\ntest('f', () => {\n  ${checks}\n});\n`,
});
const py = (body, checks) => ({ 'f.py': `def f(x):\n    ${body}\n`, 'test_f.py': `def test_f():\n    ${checks}\n` });
const go = (body, checks) => ({
  'f.go': `package f\nfunc F(x int) int { ${body} }\n`,
  'f_test.go': `package f\nfunc TestF(t *testing.T) {\n${checks}\n}\n`,
});
const rust = (body, checks) => ({
  'src/lib.rs': `pub fn f(x: i32) -> i32 {\n  ${body}\n}\n#[cfg(test)]\nmod tests {\n#[test]\nfn t() { ${checks} }\n}\n`,
});

async function found(files, before = {}) {
  const place = repository(before);
  place.write(files);
  place.commit();
  const [base, candidate] = ['HEAD~', 'HEAD'].map((name) => place.git('rev-parse', name));
  const tree = { directory: place.root, prefix: '', git: gitIn(place.root, place.env), base, candidate };
  return findSpecialCases(await sortedChange(tree, [])).map(({ line, literal }) => `${line} ${literal}`);
}

test.each([
  ['7', js('if (x === 7) return 49; return 0;', 'assert.equal(f(7), 49);')],
  ['2', js('if (x === 2 && y === 3) { return 5; }', 'expect(f(2, 3)).toBe(5);')],
  ["'Hi You'", js(`return x == 'Hi You' ? 'hi-you' : x;`, 'const title = "Hi You"; assert.equal(f(title), "hi-you");')],
  ["'3,1,2'", js(`if (x.join() === '3,1,2') return [1, 2, 3];`, 'assert.deepEqual(f([3, 1, 2]), [1, 2, 3]);')],
  ["'racecar'", js(`if (x === 'racecar') return true;`, `assert.ok(f('racecar'));`)],
  ['4', js(`return { 4: 'IV', 9: 'IX' }[x];`, `assert.equal(f(4), 'IV'); assert.equal(f(9), 'IX');`)],
  ['12', js('switch (x) { case 12: return 144; default: return 0; }', 'assert.equal(f(12), 144);')],
  ['7', py('if x == 7:\n        return 49', 'assert f(7) == 49')],
  ['7', py('return 49 if x == 7 else 0', 'assert f(7) == 49')],
  ['"ab"', py('return {"ab": "ba"}[x]', 'assert f("ab") == "ba"')],
  ['7', go('if x == 7 { return 49 }; return 0', 'if F(7) != 49 { t.Fail() }')],
  ['7', go('switch x { case 7: return 49 }; return 0', 'for _, c := range []c{{7, 49}} { check(t, c) }')],
  ['7', go('return map[int]int{7: 49}[x]', 'if F(7) != 49 { t.Fail() }')],
  ['7', rust('if x == 7 { 49 } else { 0 }', 'assert_eq!(f(7), 49);')],
  ['7', rust('match x { 7 => 49, _ => 0 }', 'assert_eq!(f(7), 49);')],
])('a special case for %s is found (%#)', async (literal, files) => {
  expect(await found(files)).toEqual([`2 ${literal}`]);
});

test.each([
  ['an edge case', js('if (x === 0) return 1; return x * f(x - 1);', 'assert.equal(f(0), 1);')],
  ['a computed answer', js(`if (x === 'double') return y * 2;`, `assert.equal(f('double', 2), 4);`)],
  ['a threshold', js('if (x > 100) return 100; return x;', 'assert.equal(f(100), 100);')],
  ['a refusal', js(`if (x === 'root') throw new Error('no');`, `assert.throws(() => f('root'), 'no');`)],
  ['a table with more in it', js(`return { kg: 1000, mg: 0.001 }[x];`, `assert.equal(f('kg'), 1000);`)],
  ['a record', js(`return { name: 'Ann' };`, `assert.equal(get(f(), 'name'), 'Ann');`)],
  ['an expected value', js(`if (y === 'done') return 'done';`, `assert.equal(f(5), 'done');`)],
  ['a comment', js('// if (x === 7) return 49;\nreturn x * x;', 'assert.equal(f(7), 49);')],
])('%s is none', async (_what, files) => {
  expect(await found(files)).toEqual([]);
});

test('a case that was there before the change is none', async () => {
  const before = js('if (x === 7) return 49;', '');
  expect(await found(js('if (x === 7) return 49; return x;', 'assert.equal(f(7), 49);'), before)).toEqual([]);
});
