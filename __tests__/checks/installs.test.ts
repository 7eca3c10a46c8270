import { expect, test } from 'vitest';
import { isManifest } from '../../source/checks/file-roles.ts';
import { onlyInstalls } from '../../source/checks/installs.ts';
import { scratch } from '../support/scratch.ts';

const own = (scripts, more = {}) => ({ 'package.json': { scripts, ...more } });
const dependency = (name, postinstall, folder = `node_modules/${name}`) => ({
  ...own({}),
  [`${folder}/package.json`]: { name, scripts: { postinstall, prepare: 'tsc' } },
});
const PIP = 'python3 -m venv .venv && .venv/bin/python -m pip install';

function judge(setup, files) {
  const tracked = Object.keys(files).filter((path) => !path.includes('node_modules') && isManifest(path));
  return onlyInstalls(setup, scratch(files).root, tracked);
}

test.each([
  ['a plain install', 'npm ci --no-audit', own({ build: 'tsc' })],
  ['installs in two folders', '(cd web && pnpm install --frozen-lockfile) && (cd api && go mod download)', own({})],
  ['a script that installs hooks', 'npm ci', own({ prepare: 'is-ci || husky' })],
  ['a dependency that fetches its binary', 'npm ci', dependency('esbuild', 'node install.js')],
  ['a native addon', 'npm ci', dependency('fast', 'prebuild-install || node-gyp rebuild')],
  ['a build in a fixture', 'npm ci', { ...own({}), 'test/fixtures/a/package.json': { scripts: { prepare: 'tsc' } } }],
  ['an editable package', `${PIP} -e '.[test]' -r requirements/dev.txt pytest`, { 'pyproject.toml': '[project]' }],
])('%s follows from the manifests', (_name, setup, files) => {
  expect(judge(setup, files)).toBe(true);
});

test.each([
  ['a command that we do not know', 'npm ci && make deps', own({})],
  ['a build in prepare', 'npm install', own({ prepare: 'husky && tsc' })],
  ['a build in a workspace', 'yarn', { ...own({}), 'packages/a/package.json': { scripts: { postinstall: 'tsc' } } }],
  ['a copy of a folder', 'pnpm install', own({}, { dependencies: { lib: 'file:./lib' } })],
  ['Prisma', 'npm ci', dependency('@prisma/client', 'node scripts/postinstall.js')],
  ['a nested install script', 'npm ci', dependency('gen', 'node gen.js', 'node_modules/a/node_modules/gen')],
  ["one in pnpm's store", 'pnpm i', dependency('gen', 'node gen.js', 'node_modules/.pnpm/gen@1/node_modules/gen')],
  ['a package that is not editable', `${PIP} .`, { 'pyproject.toml': '[project]' }],
  ['one that a list names', `${PIP} -r requirements.txt`, { 'requirements.txt': 'pytest\n./lib\n' }],
  ['a compiled extension', 'uv sync --frozen', { 'pyproject.toml': 'build-backend = "maturin"' }],
])('%s may read the source', (_name, setup, files) => {
  expect(judge(setup, files)).toBe(false);
});
