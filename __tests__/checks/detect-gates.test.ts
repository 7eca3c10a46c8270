import { expect, test } from 'vitest';
import { detectCheckoutGates, detectChecks } from '../../source/checks/detect-gates.ts';
import { repository, scratch } from '../support/scratch.ts';

const node = (scripts, more = {}) => ({ 'package.json': { scripts, ...more } });
const APP = node({ test: 'jest' }, { devDependencies: { jest: '1' } });
const TEST = { 'tests/test_a.py': 'def test_a(): pass' };
const CMAKE =
  'cmake --build build/gates --parallel 4 && ctest --test-dir build/gates --output-on-failure --no-tests=error';
const failingOnEdits = (run) => `before=$(git diff) && ${run} && git diff && test "$before" = "$(git diff)"`;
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
  [
    'a watcher beside a command that ends',
    node({ test: 'vitest --run && node --run unit -- --watch', unit: 'jest', 'test:ci': 'jest' }),
    [null, 'npm run test:ci'],
  ],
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
  [
    'a type check that needs the build',
    node({ typecheck: 'tsc', build: 'tsup' }),
    [null, 'npm run build', 'npm run typecheck'],
  ],
  ['only a watcher', node({ test: 'jest --watchAll' }), [null, 'npm test -- --watch=false --watchAll=false']],
  ['a watcher that cannot be told to end', node({ test: 'nodemon test.js' }), [null]],
  [
    'unusual script names',
    node({ 'g:test-unit': 'x', 'g:lint': 'y', 'format:check': 'z' }),
    [null, 'npm run format:check', 'npm run g:lint', 'npm run g:test-unit'],
  ],
  ['a formatter that writes', node({ format: 'prettier --write .', fmt: 'node format.js' }), [null]],
  ['a linter that fixes', node({ lint: 'eslint --fix .' }), [null, failingOnEdits('npm run lint')]],
  [
    'a linter that fixes, beside one that does not',
    node({ lint: 'eslint --fix .', 'lint:check': 'eslint .' }),
    [null, 'npm run lint:check'],
  ],
  ['a test script that lints too', node({ lint: 'eslint .', test: 'npm run lint && jest' }), [null, 'npm test']],
  ['scripts that call each other', node({ lint: 'npm test', test: 'npm run lint && jest' }), [null, 'npm test']],
  [
    'tests only in workspace packages',
    {
      'package.json': { workspaces: ['packages/*', '!packages/old'] },
      'packages/app/package.json': { scripts: { test: 'jest' }, dependencies: { core: '*' } },
      'packages/core/package.json': { name: 'core', scripts: { test: 'jest' } },
      'packages/new/package.json': { scripts: { test: 'echo "Error: no test specified" && exit 1' } },
    },
    ['npm install --no-package-lock', 'cd packages/core && npm test', 'cd packages/app && npm test'],
  ],
  [
    'a workspace whose top runs the tests',
    {
      ...node({ test: 'pnpm -r test' }),
      'pnpm-workspace.yaml': 'packages: [apps/*]',
      'apps/a/package.json': { scripts: { test: 'jest' } },
    },
    ['pnpm install --no-lockfile', 'pnpm test'],
  ],
  [
    'two projects',
    { 'back end/go.mod': '', 'web/package.json': APP['package.json'], 'web/package-lock.json': '' },
    ['cd web && npm ci', "cd 'back end' && go build ./...", "cd 'back end' && go test ./...", 'cd web && npm test'],
  ],
  [
    'a second project that may fail to install',
    { 'Cargo.toml': '', 'web/package.json': APP['package.json'] },
    ['(cd web && npm install --no-package-lock || true)', 'cargo test', 'cd web && npm test'],
  ],
  [
    'examples and ignored folders',
    { '.gitignore': '/old/\r\n', 'old/go.mod': '', 'examples/a/go.mod': '', 'clone/.git': '', 'clone/go.mod': '' },
    [null],
  ],
  [
    'a Go module of one package',
    { 'go.mod': '', 'server/main.go': '' },
    [null, 'go build -o /dev/null ./...', 'go test ./...'],
  ],
  [
    'a flat Python app',
    { 'pyproject.toml': '[project]\ndependencies = ["flask>=3"]', 'app.py': '', 'db.py': '', ...TEST },
    [`${PIP} 'flask>=3' pytest`, '.venv/bin/python -m pytest'],
  ],
  [
    'a uv workspace',
    {
      'pyproject.toml': '[tool.uv.workspace]\nmembers = ["libs/*"]\n[dependency-groups]\ndev = ["pytest"]',
      'uv.lock': 'name = "pytest"',
      'libs/a/pyproject.toml': '[project]',
      'libs/a/tests/test_a.py': TEST['tests/test_a.py'],
      'libs/b/pyproject.toml': '[project]',
    },
    ['uv sync --frozen --all-packages', 'cd libs/a && uv run --frozen python -m pytest'],
  ],
  [
    'CMake, beside a `make test` that is a demo',
    { 'CMakeLists.txt': 'option(JSON_BUILD_TESTS "Tests" OFF)\nenable_testing()', Makefile: 'test:\n\t./demo\n' },
    [null, `cmake -S . -B build/gates -DJSON_BUILD_TESTS=ON && ${CMAKE}`],
  ],
  [
    'just',
    { justfile: 'x := "1"\nlint:\n  typos\nfmt:\n  cargo fmt\ntest *args="a:b":\n  ./t {{args}}\n' },
    [null, 'just lint', 'just test'],
  ],
  ['Task', { 'Taskfile.yml': 'tasks:\n  lint: typos\n  test: { deps: [lint], cmds: [./t] }' }, [null, 'task test']],
  [
    'mise',
    { 'mise.toml': '[tasks]\nlint = "typos"\n[tasks.test]\nrun = ["./t"]' },
    [null, 'mise run lint', 'mise run test'],
  ],
  ['deno', { 'deno.json': {} }, [null, 'deno test --allow-all']],
  ['a deno task', { 'deno.jsonc': '{ "tasks": { "test": "deno test -R", } }' }, [null, 'deno task test']],
  [
    'pre-commit',
    { '.pre-commit-config.yaml': '', 'pyproject.toml': '[tool.poetry]' },
    ['poetry install --no-interaction', 'poetry run pre-commit run --all-files'],
  ],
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

test.each([
  ['package-lock.json', APP, 'npm install --no-package-lock', 'npm ci'],
  ['pnpm-lock.yaml', APP, 'pnpm install --no-lockfile', 'pnpm install --frozen-lockfile'],
  ['uv.lock', { 'pyproject.toml': '', ...TEST }, 'uv sync', 'uv sync --frozen'],
])('set-up does without a %s that git ignores, unless it is committed', (lock, others, loose, frozen) => {
  const files = { ...others, [lock]: '', '.gitignore': `${lock}\n` };
  const committed = repository(files);
  committed.git('add', '-f', lock);
  const setups = [repository(files), scratch(files), committed].map(({ root }) => detect(root)[0]);
  expect(setups).toEqual([loose, loose, frozen]);
});

test('the gates of two toolchains have different names', () => {
  const { gates } = detectChecks(scratch({ ...APP, 'Cargo.toml': '' }).root);
  expect(gates.map(({ name }) => name)).toEqual(['node-test', 'cargo-test']);
});

test('a gate says whether it runs tests, whatever its name', () => {
  const { gates } = detectChecks(scratch(node({ 'test:types': 'tsc', unit: 'mocha' })).root);
  expect(gates).toMatchObject([
    { run: 'npm run test:types', tests: false, optional: true },
    { run: 'npm run unit', tests: true },
  ]);
});

test('an edit to any file that was read is seen at once', () => {
  const place = scratch({ 'web/package.json': { scripts: { test: 'a' } } });
  expect(detect(place.root)).toEqual([null, 'cd web && npm test']);
  place.write({ 'web/package.json': { scripts: { unit: 'a' } } });
  expect(detect(place.root)).toEqual([null, 'cd web && npm run unit']);
  place.write({ 'web/yarn.lock': '' });
  expect(detect(place.root)).toEqual([null, 'cd web && yarn run unit']);
});

test('in the checkout, only the plain gates of the top folder run', () => {
  const { root } = scratch({
    ...node({ lint: 'eslint --fix', typecheck: 'tsc', build: 'tsup', 'format:check': 'x' }),
    'api/go.mod': '',
    '.pre-commit-config.yaml': '',
    '.github/workflows/ci.yml': 'on: push\njobs: { a: { steps: [{ run: npx knip }] } }',
  });
  expect(detectCheckoutGates(root).map(({ run }) => run)).toEqual([
    'npm run lint',
    'npm run typecheck',
    'npm run build',
  ]);
});
