import { expect, test } from 'vitest';
import { detectChecks } from '../../source/checks/detect-gates.ts';
import { repository, scratch } from '../support/scratch.ts';

const node = (scripts, more = {}) => ({ 'package.json': { scripts, ...more } });
const APP = node({ test: 'jest' }, { devDependencies: { jest: '1' } });
const PIP = 'python3 -m venv .venv && .venv/bin/python -m pip install';

function detect(root) {
  const { setup, gates } = detectChecks(root);
  return [setup, ...gates.map(({ run }) => run)];
}

test.each([
  ['nothing', {}, [null]],
  ["npm's placeholder", node({ test: 'echo "Error: no test specified" && exit 1' }), [null]],
  [
    'nothing to install',
    node({ test: 'node --test', lint: 'x', build: 'y' }),
    [null, 'npm run lint', 'npm run build', 'npm test'],
  ],
  ['npm with no lock', APP, ['npm install --no-package-lock', 'npm test']],
  ['npm', { ...APP, 'package-lock.json': '' }, ['npm ci', 'npm test']],
  ['pnpm', { ...APP, 'pnpm-lock.yaml': '' }, ['pnpm install --frozen-lockfile', 'pnpm test']],
  ['yarn 1', { ...APP, 'yarn.lock': '' }, ['yarn install --frozen-lockfile', 'yarn test']],
  [
    'yarn 4',
    { ...node({ test: 'x' }, { packageManager: 'yarn@4.1.0' }), 'yarn.lock': '' },
    ['yarn install --immutable', 'yarn test'],
  ],
  ['bun', { ...APP, 'bun.lock': '' }, ['bun install --frozen-lockfile', 'bun run test']],
  [
    'a watcher',
    node({ test: 'npm run unit', unit: 'jest --watch', 'test:ci': 'jest', build: 'tsc -w' }),
    [null, 'npm run test:ci'],
  ],
  ['a watcher turned off', node({ test: 'jest --watchAll=false' }), [null, 'npm test']],
  ['a watcher unless in CI', node({ test: 'react-scripts test' }), [null, 'CI=true npm test']],
  ['Angular', node({ test: 'ng test' }), [null, 'npm test -- --watch=false']],
  [
    'an untidy manifest',
    { 'package.json': '\uFEFF{\r\n// note\r\n"dependencies":null,\t"scripts":{"test":"x","lint":null,},}' },
    [null, 'npm test'],
  ],
  ['plain unittest', { 'tests/test_a.py': 'import unittest' }, [null, 'python3 -m unittest discover -s tests']],
  ['Python with no tests', { 'requirements.txt': 'flask' }, [`${PIP} -r requirements.txt`]],
  [
    'a Python package',
    { 'pyproject.toml': '[project]\r\n[project.optional-dependencies]\r\ntest = ["pytest"]\r\n' },
    [`${PIP} -e '.[test]' pytest`, '.venv/bin/python -m pytest'],
  ],
  [
    'uv',
    { 'pyproject.toml': '[tool.pytest]', 'uv.lock': 'name = "pytest"' },
    ['uv sync --frozen', 'uv run --frozen python -m pytest'],
  ],
  [
    'poetry',
    { 'pyproject.toml': '[tool.poetry]\npytest = "8"' },
    ['poetry install --no-interaction', 'poetry run python -m pytest'],
  ],
  ['Cargo', { 'Cargo.toml': '[workspace]', Makefile: 'test:' }, [null, 'cargo test --workspace']],
  [
    'a Cargo table inside a string',
    { 'Cargo.toml': '[package]\nreadme = """\n[workspace]\n"""' },
    [null, 'cargo test'],
  ],
  ['a broken Cargo.toml', { 'Cargo.toml': '[package' }, [null, 'cargo test']],
  [
    'extras in an inline table',
    { 'pyproject.toml': '[project]\noptional-dependencies = { dev = ["pytest"] }' },
    [`${PIP} -e '.[dev]' pytest`, '.venv/bin/python -m pytest'],
  ],
  ['a pnpm workspace with no lock', { ...APP, 'pnpm-workspace.yaml': '' }, ['pnpm install --no-lockfile', 'pnpm test']],
  ['a Latin-1 Makefile', { Makefile: Buffer.from('# é\ntest:\n', 'latin1') }, [null, 'make test']],
  [
    'Python only for the docs',
    { 'go.mod': '', 'requirements.txt': 'sphinx' },
    [null, 'go build ./...', 'go test ./...'],
  ],
  ['Go', { 'go.mod': '' }, [null, 'go build ./...', 'go test ./...']],
  ['Maven', { 'pom.xml': '', mvnw: '' }, [null, './mvnw --batch-mode test']],
  ['Gradle', { 'build.gradle.kts': '' }, [null, 'gradle test --no-daemon']],
  ['.NET', { 'My App.sln': '', 'A.csproj': '' }, [null, "dotnet build './My App.sln'", "dotnet test './My App.sln'"]],
  ['Make', { Makefile: 'test := 1\n.PHONY: lint\nall check: a\n\techo test: x\n' }, [null, 'make check']],
])('%s', (_, files, expected) => {
  expect(detect(scratch(files).root)).toEqual(expected);
});

test('a package of a workspace uses the lock above it', () => {
  const place = repository({ 'pnpm-lock.yaml': '', 'apps/web/package.json': { scripts: { test: 'x' } } });
  expect(detect(place.path('apps/web'))).toEqual(['pnpm install --frozen-lockfile', 'pnpm test']);
});

test('npm keeps to the lock above a package, and writes none', () => {
  const place = repository({ 'package-lock.json': '', 'web/package.json': {} });
  expect(detect(place.path('web'))).toEqual(['npm install --no-save']);
});

test('the gates of two toolchains have different names', () => {
  const { gates } = detectChecks(scratch({ ...APP, 'Cargo.toml': '' }).root);
  expect(gates.map(({ name }) => name)).toEqual(['node-test', 'cargo-test']);
});
