import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { projectAt } from '../../source/storage/project.ts';
import { lockPackages } from '../support/npm-app.ts';
import { boardOf, project } from '../support/project.ts';
import { USER_STATE } from '../support/scratch.ts';

const INSTALL = /: (ci|install)\b/;
const PLAIN = { sum: { 'index.js': 'as published\n' } };
const withScript = (postinstall) => ({ 'package.json': { scripts: { postinstall } } });
const IS_PUBLISHED = 'grep -qx "as published" node_modules/sum/index.js && test ! -e node_modules/extra';
const SPOIL = 'echo spoilt > node_modules/sum/index.js; mkdir -p node_modules/extra';

function app({ gate = IS_PUBLISHED, config = {}, files = {}, packages = PLAIN, manifest = {}, ...rest } = {}) {
  const place = project({
    ...rest,
    files: { '.gitignore': 'node_modules\nmade\n', 'app.js': 'good\n', ...files },
    config: { setup: 'npm ci', gates: [{ name: 'test', run: gate }], proof: { mode: 'off' }, ...config },
  });
  const npm = lockPackages(place, packages, manifest);
  const store = place.path(join(USER_STATE, projectAt(place.root).home.replace(/.*\//, ''), 'installs'));
  const addFeature = (id) => {
    place.write({ 'features.json': boardOf([...place.features(), id]) });
    place.commit();
  };
  return { ...place, npm, store, addFeature };
}

test('two runs unpack once, and what an agent or a gate writes to its packages reaches no one else', async () => {
  const place = app({
    features: ['a', 'b', 'c'],
    gate: `${IS_PUBLISHED} && { ${SPOIL}; }`,
    config: { parallel: 2, checkpoints: 'none' },
    script: {
      lucy: (_turn, { sh }) => void sh('echo spoilt > node_modules/sum/index.js; mkdir -p node_modules/extra'),
      amy: (_turn, { read }) => ({ summary: read('node_modules/sum/index.js') }),
    },
  });
  await place.expectExit(0, 'run', '--phases', 'code,test');
  expect(place.calls().filter((call) => call.startsWith('lucy'))).toHaveLength(3);
  expect(place.journal().findLast(({ type }) => type === 'turn_replied').result.reply.summary).toMatch('as published');

  place.addFeature('d');
  await place.expectExit(0, 'code');
  expect(place.landed()).toHaveLength(4);
  expect(place.npm(INSTALL)).toEqual(['gate-1: ci --ignore-scripts']);
});

test.each([
  ["the project's prepare", {}, { scripts: { prepare: 'mkdir -p made; cat app.js > made/app' } }, 'made/app'],
  ["a dependency's script", { gen: withScript('cat "$INIT_CWD/app.js" >> out') }, {}, 'node_modules/gen/out'],
  ["a workspace's prepare", {}, { workspaces: ['part'] }, 'node_modules/part/made'],
])('what %s makes is made from each candidate, with no second install', async (_what, more, manifest, output) => {
  const place = app({
    packages: { ...PLAIN, ...more },
    manifest,
    files: { 'part/package.json': { name: 'part', version: '1.0.0', scripts: { prepare: 'cat ../app.js >> made' } } },
    gate: `cat ${output}; test "$(cat ${output})" = good`,
    script: { lucy: ({ round }, { write }) => write('app.js', round === 1 ? 'wrong\n' : 'good\n') },
  });
  await place.expectExit(0, 'code');
  const checks = place.journal().flatMap(({ type, gates }) => (type === 'work_checked' ? gates : []));
  expect(checks).toMatchObject([{ passed: false, output: 'wrong\n' }, { passed: true }]);
  expect(place.npm(INSTALL)).toHaveLength(1);
});

test('an addon is built once, and an optional package whose script fails is left out', async () => {
  const place = app({
    packages: { addon: withScript('touch built # node-gyp'), extra: withScript('exit 1'), ...PLAIN },
    manifest: { optionalDependencies: { extra: 'file:archives/extra.tgz' } },
    gate: `test -e node_modules/addon/built && ${IS_PUBLISHED}`,
  });
  await place.expectExit(0, 'code');
  expect(place.npm(/: (ci|rebuild addon)/)).toEqual(['gate-1: ci --ignore-scripts', 'gate-1: rebuild addon']);
});

test("no script runs if the user's npm has them off", async () => {
  const place = app({
    config: { setup: 'npm ci --silent' },
    packages: { gen: withScript('touch ran') },
    manifest: { scripts: { prepare: 'touch ran' } },
    files: { '../home/.npmrc': 'ignore-scripts=true\n' },
    gate: 'test -e node_modules/gen && test ! -e node_modules/gen/ran && test ! -e ran',
  });
  await place.expectExit(0, 'code');
  expect(place.npm(INSTALL)).toEqual(['gate-1: ci --silent']);
});

test('a manifest that the lock file does not match fails as it would in a clone', async () => {
  const place = app({
    config: { rounds: { code: 1 } },
    script: {
      lucy(_turn, { read, write }) {
        write('part/package.json', '{ "name": "part", "version": "1.0.0" }');
        write('package.json', JSON.stringify({ ...JSON.parse(read('package.json')), workspaces: ['part'] }));
      },
    },
  });
  await place.expectExit(3, 'code');
  const { gates } = place.journal().findLast(({ type }) => type === 'work_checked');
  expect(gates).toMatchObject([{ run: 'npm ci', passed: false, output: expect.stringContaining('in sync') }]);
});

test('packages that were changed in the store are unpacked again, and `keep` empties it', async () => {
  const place = app({ packages: { ...PLAIN, large: { data: 'x'.repeat(1e6) } } });
  await place.expectExit(0, 'code');
  const copies = readdirSync(place.store, { recursive: true }).filter((path) => path.endsWith('sum/index.js'));
  for (const path of copies) place.write({ [join(place.store, path)]: 'As published\n' });
  await place.expectExit(0, 'config', 'set', 'keep.megabytes', '0.5');

  place.addFeature('b');
  await place.expectExit(0, 'code');
  expect(place.npm(INSTALL)).toHaveLength(2);
  expect(place.filesWith('The stored packages could not be used')).not.toEqual([]);
  expect(readdirSync(place.store)).toEqual([]);
});

test('prove copies what a run has stored, and stores nothing itself', async () => {
  const place = app();
  place.git('switch', '-qc', 'work');
  place.write({ 'notes.md': 'More\n' });
  await place.expectExit(0, 'prove', 'main');
  expect(existsSync(place.store)).toBe(false);

  await place.expectExit(0, 'code');
  await place.expectExit(0, 'prove', 'main');
  expect(place.npm(INSTALL)).toEqual(['gate-0: ci', 'gate-1: ci --ignore-scripts']);
});

test("Lucy's edit of a package that pnpm installed reaches neither the gates nor the checkout", async () => {
  const place = app({
    config: { setup: 'pnpm install --frozen-lockfile --offline' },
    script: { lucy: (_turn, { sh }) => void sh('echo spoilt > node_modules/sum/index.js; touch a.txt') },
  });
  symlinkSync(resolve(import.meta.dirname, '../../node_modules/pnpm/bin/pnpm.cjs'), join(place.bin, 'pnpm'));
  execFileSync('pnpm', ['install', '--offline'], { cwd: place.root, env: place.env });
  place.commit();
  await place.expectExit(0, 'code');
  expect(place.read('node_modules/sum/index.js')).toBe('as published\n');
});

test("a new lock file is unpacked in Lucy's lane, without what she left among the packages", async () => {
  const place = app({
    files: { 'lib/package.json': { name: 'lib', version: '1.0.0' } },
    manifest: { devDependencies: { lib: 'file:lib' } },
    gate: `${IS_PUBLISHED} && test ! -e lib/node_modules/.planted`,
    script: {
      lucy(_turn, { read, write }) {
        write('package-lock.json', `${read('package-lock.json')}\n`);
        for (const file of ['node_modules/sum/index.js', 'lib/node_modules/.planted']) write(file, 'spoilt\n');
      },
    },
  });
  await place.expectExit(0, 'code');
  expect(place.npm(INSTALL)).toEqual(['gate-1: ci --ignore-scripts', 'lane-1: ci --ignore-scripts']);
});
