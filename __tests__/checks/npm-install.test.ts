import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { npmInstallsIn, scriptsAfterUnpacking } from '../../source/checks/npm-install.ts';
import { replaceSteps, stepsOf } from '../../source/checks/setup-steps.ts';
import { scratch } from '../support/scratch.ts';

const locking = (packages) => ({ 'package-lock.json': { packages } });
const APP = { 'package.json': { name: 'shop' }, ...locking({}), 'web/package.json': {}, 'web/package-lock.json': {} };

function read(setup, more = {}) {
  const files = { ...APP, ...more };
  const { root } = scratch(files);
  const steps = stepsOf(setup, root);
  return { root, steps, installs: npmInstallsIn(steps, root, Object.keys(files)) };
}

test.each([
  ['npm ci', ['']],
  ['HUSKY=0 npm install --omit=dev --no-audit', ['']],
  ['npm ci && (cd web && npm ci) && npm run build', ['', 'web']],
  ['set -e\ncp -n .env.example .env\necho "$HARNESS_LANE" >> ~/log\nnpm ci\nmake', ['']],
  ['npm ci && make && (cd web && npm ci)', ['']],
  ['cp ci.npmrc .npmrc && npm ci', []],
  ['export NODE_ENV=production; npm ci', []],
  ['if true; then\nnpm ci\nfi', []],
  ['npm ci || npm install', []],
  ['npm ci --workspaces', []],
  ['npm install --no-package-lock', []],
  ['npm install left-pad', []],
  ['cd docs && npm install', []],
])('of %j, the installs in %j can be unpacked first', (setup, folders) => {
  const { root, installs } = read(setup);
  expect(installs.map(({ step }) => relative(root, step.folder))).toEqual(folders);
});

test.each([
  ['a package from git', locking({ 'node_modules/a': { resolved: 'git+ssh://example.com/a.git' } })],
  ['a copy of a folder', locking({ 'node_modules/a': { resolved: 'file:web' } })],
  ['a folder outside the lane', locking({ '../lib': {} })],
  ['committed packages', { 'node_modules/a/index.js': '' }],
  ["an addon of the project's own", { 'binding.gyp': '' }],
])('an install with %s runs as it is written', (_what, files) => {
  expect(read('npm ci', files).installs).toEqual([]);
});

test('a workspace in a lock file of version 2 is a link', () => {
  const packages = { web: {}, 'node_modules/web': { resolved: 'web', link: true } };
  const { installs } = read('npm ci', {
    'package-lock.json': { packages, dependencies: { web: { version: 'file:web' } } },
  });
  expect(installs).toMatchObject([{ folders: ['', 'web'], linked: ['web'] }]);
});

test.each([
  ['the source', true, { 'app.js': '' }],
  ["the project's scripts", true, { 'package.json': { name: 'shop', scripts: { test: 'jest' } } }],
  ['its dependencies', false, { 'package.json': { name: 'shop', dependencies: { a: '1' } } }],
  ['its settings', false, { '.npmrc': 'omit=dev' }],
  ['a new package', false, { 'part/package.json': {} }],
  ['an archive', false, { 'a.tgz': 'new' }],
])('after a change to %s, it is the same install: %s', (_what, isSame, change) => {
  const before = { ...locking({ 'node_modules/a': { resolved: 'file:a.tgz' } }), 'a.tgz': 'old' };
  const [one, other] = [before, { ...before, ...change }].map((files) => read('npm ci', files).installs[0].inputs);
  expect(one === other).toBe(isSame);
});

test("the scripts take the install's place, with its variables and flags, and none runs twice", () => {
  const scripts = { preinstall: 'a', postinstall: 'b', prepare: 'c', postprepare: 'd' };
  const { steps, installs } = read('CI=1 npm ci --omit=dev\nmake', { 'package.json': { scripts } });
  const [install] = installs;
  const instead = (step) => (step === install.step ? scriptsAfterUnpacking(install, ['prisma'], true) : undefined);
  const commands = ['rebuild prisma', 'run preinstall', 'run postinstall', 'run prepare'];
  expect(replaceSteps(steps, instead)).toBe(
    `( ${commands.map((one) => `CI=1 npm ${one} --omit=dev`).join(' && ')} )\nmake`,
  );
});
