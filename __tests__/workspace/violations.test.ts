import { describe, expect, test } from 'vitest';
import { describeWeakened } from '../../source/model/concerns.ts';
import { repository } from '../support/scratch.ts';
import { ANYWHERE, open } from './fixture.ts';

const link = (target, path) => `node -e 'fs.symlinkSync("${target}", "${path}")'`;
const containing = (texts) => texts.map((text) => expect.stringContaining(text));

describe('violations', () => {
  const FILES = { 'src/a.js': '', 'old.pem': 'key', 'merging.md': '<<<<<<< ours\n' };

  test.each([
    ['echo x > src/a.js; touch .env.example', ANYWHERE, []],
    ['touch src/b.js c.js', { allowed_roots: ['src'], protected: [], allow: [] }, ['c.js is outside']],
    ['rm src/a.js', { allowed_roots: ['.'], protected: ['src'], allow: [] }, ['src/a.js is protected']],
    ['echo x > old.pem', ANYWHERE, []],
    ['rm old.pem; echo key > new.pem', ANYWHERE, ['new.pem is a secret']],
    [link('../merging.md', 'src/l'), ANYWHERE, []],
    [link('../../x', 'src/l'), ANYWHERE, ['leaves the project']],
    [link('/tmp', 'l'), ANYWHERE, ['leaves the project']],
    [`${link('.', 'here')}; ${link('here/..', 'l')}`, ANYWHERE, ['l is a link']],
    ['printf "Title\\n=======\\n" >> merging.md', ANYWHERE, []],
    ['printf ">>>>>>> theirs\\r\\n" > "src/文 件"', ANYWHERE, ['src/文 件 still holds conflict markers']],
  ])('%s', async (script, policy, expected) => {
    const { workspace, base, build } = await open(repository(FILES));
    expect(await workspace.violations(base, await build(script), policy)).toEqual(containing(expected));
  });
});

describe('a project in a monorepo', () => {
  const FILES = { 'apps/my web/a.js': '', 'apps/my web/features.json': '{}', 'libs/ui.js': '', 'pnpm-lock.yaml': '' };
  const folder = 'apps/my web';

  test('speaks in its own paths, and lands', async () => {
    const place = repository(FILES);
    const { workspace, base, build } = await open(place, { folder });
    const commit = await build('echo x > a.js; echo x > features.json');
    expect(await workspace.changedFiles(base, commit)).toEqual([{ path: 'a.js', added: 1, removed: 0 }]);
    expect(await workspace.diff(base, commit)).toContain('+++ b/a.js');
    await workspace.land(commit);
    expect(place.read(`${folder}/a.js`)).toBe('x\n');
  });

  test.each([
    ['echo x > ../../pnpm-lock.yaml', ['.'], [], []],
    ['echo x > ../../libs/ui.js', ['.'], [], ['../../libs/ui.js is outside the project']],
    ['echo x > ../../libs/ui.js', ['.', '../../libs'], [], []],
    ['echo x > ../../libs/ui.js; echo x > a.js', ['../..'], [], []],
    ['echo x > ../../libs/ui.js', ['../..'], ['../../libs'], ['../../libs/ui.js is protected']],
    ['touch ../../libs/.env', ['../..'], [], ['../../libs/.env is a secret']],
    [link('../../libs', 'l'), ['.'], [], ['leaves the project']],
  ])('%s with roots %j', async (script, allowed_roots, guarded, expected) => {
    const { workspace, base, build } = await open(repository(FILES), { folder });
    expect(
      await workspace.violations(base, await build(script), { allowed_roots, protected: guarded, allow: [] }),
    ).toEqual(containing(expected));
  });
});

describe('weakenedChecks', () => {
  const FILES = {
    'package.json': '{"scripts":{"test":"npm run unit","unit":"node scripts/check.js","start":"node ."}}',
    'scripts/check.js': '',
    'src/a.js': '',
    'src/a.test.js': "test('one', f);\ntest('two', f);\n",
    'test-cart.js': "test('one', f);\n",
    'src/test-results.ts': 'export const results = [];\n',
    'specs/cart/plan.md': 'A plan\n',
    'tests/test_a.py': 'def test_a(): pass\n',
    'pyproject.toml': '[tool.pytest.ini_options]\naddopts = "-q"\n[project]\n',
  };

  test.each([
    [`echo "test('three', f); process.exit(1)" >> src/a.test.js; echo 'it.skip(' > src/a.js`, []],
    ['git mv src/a.test.js src/b.test.js; echo "name = 1" >> pyproject.toml', []],
    ['sed -i.old s/start/serve/ package.json; rm *.old', []],
    ['rm src/a.test.js', ['src/a.test.js was deleted']],
    ['git mv src/a.test.js src/a.disabled', ['src/a.test.js was deleted']],
    [`echo "test('one', f);" > src/a.test.js`, ['had 2 tests and now has 1']],
    [`echo "test.only('three', f);" >> src/a.test.js`, ['src/a.test.js newly skips']],
    [`echo "test('three', { skip: true }, f);" >> src/a.test.js`, ['src/a.test.js newly skips']],
    [`echo "test.skip('one', f);" > test-cart.js`, ['test-cart.js newly skips']],
    [`printf "import test from 'node:test';\\ntest.skip('a', f);" > src/cart.js`, ['src/cart.js newly skips']],
    ['rm test-cart.js', ['test-cart.js was deleted']],
    ['rm src/test-results.ts specs/cart/plan.md; mkdir __mocks__; touch __mocks__/fs.js', []],
    ['touch .taprc', ['.taprc, which configures the checks, was added']],
    ['echo @pytest.mark.skip >> tests/test_a.py', ['tests/test_a.py newly skips']],
    ['echo "// nothing" > scripts/check.js', ['scripts/check.js, which a gate runs']],
    ['sed -i.old "s/node scripts.check.js/true/" package.json; rm *.old', ['"unit" in package.json']],
    ['sed -i.old s/-q/--co/ pyproject.toml; rm *.old', ['settings in pyproject.toml']],
    [`printf '[tool]\\nruff.exclude = ["src"]\\n' >> pyproject.toml`, ['settings in pyproject.toml']],
    ['touch vitest.config.ts', ['vitest.config.ts, which configures the checks, was added']],
  ])('%s', async (script, expected) => {
    const { workspace, base, build } = await open(repository(FILES));
    const found = await workspace.weakenedChecks(base, await build(script), ['npm test']);
    expect(found.map(describeWeakened)).toEqual(containing(expected));
  });
});
