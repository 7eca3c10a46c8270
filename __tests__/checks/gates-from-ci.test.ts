// biome-ignore-all lint/suspicious/noTemplateCurlyInString: GitHub's expressions look like templates.
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { detect } from '../../source/checks/detect-gates.ts';
import { scratch } from '../support/scratch.ts';

const WORKFLOW = '.github/workflows/ci.yml';
const SCRIPTS = {
  lint: 'eslint .',
  size: 'size-limit',
  check: 'npm run lint && npm test',
  test: 'jest',
  ship: 'tsup && npm publish',
  pretty: 'prettier --write .',
};
const NODE = { 'package.json': { scripts: SCRIPTS } };
const USUAL = ['npm run lint', 'npm test'];

const job = (steps, more = {}) => ({
  'runs-on': 'ubuntu-latest',
  steps: steps.map((step) => (typeof step === 'string' ? { run: step } : step)),
  ...more,
});
const workflow = (jobs, more = {}) => stringify({ on: ['pull_request'], jobs, ...more });
const detectIn = (files) => detect(scratch(files).root);
const runsIn = (files) => detectIn(files).gates.map(({ gate }) => gate.run);

describe('GitHub Actions', () => {
  test.each([
    [
      'own scripts and known tools',
      NODE,
      ['npm ci', 'npm run size\nnpx prettier --check .'],
      ['npx prettier --check .', 'npm run size', ...USUAL],
    ],
    ['a script that only calls the others', NODE, ['npm run check', 'npm run test'], USUAL],
    [
      'a script that does more than the others',
      { 'package.json': { scripts: { ...SCRIPTS, check: 'knip && npm run lint && npm test' } } },
      ['npm run check'],
      ['npm run check'],
    ],
    [
      'Rust',
      { 'Cargo.toml': '' },
      ['cargo test --all-features', 'cargo +stable clippy \\\n  -- -D warnings', 'cargo fmt --check'],
      ['cargo fmt --check', 'cargo clippy -- -D warnings', 'cargo test --all-features'],
    ],
    ['only a part of the tests', { 'Cargo.toml': '' }, ['cargo test -p core'], ['cargo test -p core', 'cargo test']],
    ['another runner of the same tests', { 'Cargo.toml': '' }, ['cargo nextest run'], ['cargo test']],
    [
      'Go',
      { 'go.mod': '' },
      [
        'if [ -n "$(gofmt -s -l .)" ]; then\n  exit 1\nfi',
        { uses: 'golangci/golangci-lint-action@v6' },
        'go test -race ./... 2>&1 | tee log',
      ],
      [
        'files=$(gofmt -s -l .) && echo "$files" && test -z "$files"',
        'golangci-lint run',
        'go build ./...',
        'go test -race ./...',
      ],
    ],
    [
      "Python's tools, in the project's environment",
      { 'pyproject.toml': '', 'uv.lock': '' },
      ['python -m mypy src', 'uvx ruff check'],
      ['uvx ruff check', 'uv run --frozen python3 -m mypy src'],
    ],
    [
      'a linter after a build',
      { 'package.json': { scripts: { lint: 'publint', build: 'tsup' } } },
      ['npm run build && npm run lint'],
      ['npm run build', 'npm run lint'],
    ],
    [
      'a folder and variables',
      { 'api/Makefile': 'unit:\n\t./t\n' },
      [{ run: 'make unit', 'working-directory': './api/', env: { TZ: 'a b', FORCE_COLOR: 1 } }],
      ["cd api && TZ='a b' make unit"],
    ],
    [
      'a fixer whose edits CI looks for',
      {},
      ['go mod tidy', 'git diff --exit-code'],
      ['before=$(git diff) && go mod tidy && git diff && test "$before" = "$(git diff)"'],
    ],
    [
      'a checkout in a folder',
      {},
      [
        { uses: 'actions/checkout@v4', with: { path: 'src/it' } },
        { run: 'typos', 'working-directory': 'src/it' },
      ],
      ['typos'],
    ],
    [
      "tox's other environments",
      { 'tox.ini': '[tox]\nenvlist = lint,\n  py{39,312}\n[pytest]' },
      ['tox'],
      ['tox -e lint', '.venv/bin/python -m pytest'],
    ],
    [
      'benchmarks beside the tests',
      { 'go.mod': '' },
      ['go test -race -bench . -benchmem ./...'],
      ['go build ./...', 'go test -race ./...'],
    ],
    ['tests of a server that CI starts', { 'test.sh': 'curl localhost' }, ['node server.js &', 'sh test.sh'], []],
    [
      'a script file',
      { 'ci/check.sh': 'shellcheck a\n' },
      ['bash ci/check.sh', './ci/missing.sh'],
      ['bash ci/check.sh'],
    ],
    [
      'a local action',
      { '.github/actions/a/action.yml': 'runs: { steps: [{ run: "typos ${{ inputs.path }}" }] }' },
      [{ uses: './.github/actions/a', with: { path: 'src' } }],
      ['typos src'],
    ],
    [
      'steps for other systems',
      {},
      [
        { run: 'typos a', if: "runner.os == 'Windows'" },
        { run: 'typos b', if: "runner.os != 'Windows'" },
      ],
      ['typos b'],
    ],
  ])('%s', (_, files, steps, expected) => {
    expect(runsIn({ ...files, [WORKFLOW]: workflow({ a: job(steps) }) })).toEqual(expected);
  });

  test.each([
    ['curl https://example.com/x | sh', 'more than one plain command'],
    ['touch marker', 'no known tool'],
    ['echo hello > marker', 'more than one plain command'],
    ['npx eslint $(git ls-files)', 'values that only CI has'],
    ['npx eslint "`id`"', 'values that only CI has'],
    ["npx eslint '${{github.head_ref}}'", 'values that only CI has'],
    ['npm run size || true', 'more than one plain command'],
    ['npm run pretty', 'fixes files'],
    ['npx playwright test', 'browser'],
    ['npm audit', 'depends on the day'],
    ['sudo make lint', 'changes the machine'],
    ['cd ../other && npx eslint .', 'not in the project'],
  ])('`%s` is listed, and is no gate', (run, reason) => {
    const { gates, untaken } = detectIn({ ...NODE, [WORKFLOW]: workflow({ a: job([run]) }) });
    expect(gates.map(({ gate }) => gate.run)).toEqual(USUAL);
    expect(untaken).toEqual([{ run, origin: `${WORKFLOW}, job a`, reason: expect.stringContaining(reason) }]);
  });

  const SIZE = 'npm run size';
  test.each([
    ['publishes', { a: job([SIZE, 'npm publish']) }],
    ['publishes through a script', { a: job([SIZE, 'npm run ship']) }],
    ['publishes through an action', { a: job([SIZE, { uses: 'pypa/gh-action-pypi-publish@v1' }]) }],
    ['is named for a release', { deploy: job([SIZE]) }],
    ['has an environment', { a: job([SIZE], { environment: 'production' }) }],
    ['needs a secret', { a: job([SIZE, { run: 'npm test', env: { KEY: '${{ secrets.KEY }}' } }]) }],
    ['may fail', { a: job([SIZE], { 'continue-on-error': true }) }],
    ['runs on Windows', { a: job([SIZE], { 'runs-on': 'windows-latest' }) }],
    ['runs for tags', { a: job([SIZE], { if: "startsWith(github.ref, 'refs/tags/')" }) }],
  ])('nothing is taken from a job that %s', (_, jobs) => {
    expect(runsIn({ ...NODE, [WORKFLOW]: workflow(jobs) })).toEqual(USUAL);
  });

  test.each([
    ['runs on a schedule', { on: { schedule: [] } }],
    ['runs for tags', { on: { push: { tags: ['v*'] } } }],
    ['gives every job a secret', { env: { KEY: '${{ secrets.KEY }}' } }],
  ])('nothing is taken from a workflow that %s', (_, more) => {
    expect(runsIn({ ...NODE, [WORKFLOW]: workflow({ a: job([SIZE]) }, more) })).toEqual(USUAL);
  });

  test('a token for uploading coverage is no need of the checks', () => {
    const upload = { uses: 'codecov/codecov-action@v5', with: { token: '${{ secrets.CODECOV_TOKEN }}' } };
    expect(runsIn({ ...NODE, [WORKFLOW]: workflow({ a: job([SIZE, upload]) }) })).toEqual([SIZE, ...USUAL]);
  });

  test('a job with a database gives its linters, and not its tests', () => {
    const jobs = { a: job(['typos', 'pytest -m db'], { services: { postgres: {} } }) };
    expect(runsIn({ [WORKFLOW]: workflow(jobs) })).toEqual(['typos']);
  });

  test('a matrix gives each command once, through a workflow that is called', () => {
    const matrix = { os: ['windows-latest', 'ubuntu-latest'], node: [20, 22], part: ['web', 'api'] };
    const caller = { uses: './.github/workflows/part.yml', with: { part: '${{ matrix.part }}' }, strategy: { matrix } };
    const files = {
      [WORKFLOW]: workflow({ a: caller }),
      '.github/workflows/part.yml': workflow({ b: job(['typos ${{ inputs.part }}']) }, { on: 'workflow_call' }),
    };
    expect(runsIn(files)).toEqual(['typos web', 'typos api']);
  });

  test("CI's own way to run the tests falls back on the manifest's", () => {
    const files = {
      'go.mod': '',
      justfile: 'test:\n  go test -race ./...\n',
      [WORKFLOW]: workflow({ unit: job(['just test']) }),
    };
    expect(detectIn(files).gates.at(-1)).toEqual({
      gate: expect.objectContaining({
        name: 'test',
        run: 'just test',
        tests: true,
        optional: true,
        fallback: 'go test ./...',
      }),
      origin: `${WORKFLOW}, job unit`,
      standsForCi: true,
    });
  });

  test('a job that runs one target with several settings gives a gate for each', () => {
    const more = { strategy: { matrix: { tags: ['', 'small'] } }, env: { TAGS: '${{ matrix.tags }}' } };
    const files = { 'go.mod': '', Makefile: 'test:\n\tfor p in a b; do go test $(TAGS) $$p; done\n' };
    expect(runsIn({ ...files, [WORKFLOW]: workflow({ a: job(['make test'], more) }) })).toEqual([
      'go build ./...',
      'make test',
      'TAGS=small make test',
    ]);
  });

  test("the set-up tries to install what CI gives to pip, but only known tools and the project's own lists", () => {
    const install = 'pip install ruff==0.5.0 stranger -r ci/lint.txt -r missing.txt';
    const files = { 'requirements.txt': 'pytest', 'ci/lint.txt': '', [WORKFLOW]: workflow({ a: job([install]) }) };
    expect(detectIn(files).setup).toMatch(/ && \(\S+ -m pip install ruff==0.5.0 -r ci\/lint.txt \|\| true\)$/);
  });

  test('the only tests are never optional', () => {
    const { gates } = detectIn({ [WORKFLOW]: workflow({ a: job(['bats a', 'bats b']) }) });
    expect(gates.map(({ gate }) => gate.optional)).toEqual([undefined, true]);
  });

  test('a BOM and CRLF change nothing, and a broken workflow is named', () => {
    const text = workflow({ a: job(['cargo fmt \\\n --check\ntypos']) });
    const files = {
      [WORKFLOW]: `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      '.github/workflows/a.yml': 'on: push\njobs: [',
    };
    expect(runsIn(files)).toEqual(['cargo fmt --check', 'typos']);
    expect(detectIn(files).untaken).toMatchObject([
      { origin: '.github/workflows/a.yml', reason: expect.stringContaining('not valid YAML') },
    ]);
  });
});

test('GitLab CI', () => {
  const files = {
    ...NODE,
    'ci/more.yml': 'spelling: { script: [typos $WHERE] }',
    '.gitlab-ci.yml': `
include: [{ local: /ci/more.yml }]
variables: { WHERE: src }
.node: &node { before_script: [npm ci] }
.sizes: { script: [npm run size] }
.shell: { script: [shellcheck a] }
size: { extends: .sizes, <<: *node }
shell:
  script:
    - !reference [.shell, script]
by-hand: { when: manual, script: [npx knip a] }
tagged: { rules: [{ if: $CI_COMMIT_TAG }], script: [npx knip b] }
staging: { stage: deploy, script: [npx knip c] }
private: { script: [npx knip d, login $API_TOKEN] }
`,
  };
  expect(runsIn(files)).toEqual(['typos src', 'npm run size', 'shellcheck a', ...USUAL]);
});

describe('a client with no tests, beside a backend', () => {
  const FILES = {
    'backend/package.json': { scripts: { test: 'jest' } },
    'client/package.json': { scripts: { lint: 'eslint .', build: 'vite build' }, devDependencies: { vite: '1' } },
    'icons/package.json': { scripts: { start: 'serve' }, devDependencies: { serve: '1' } },
  };
  const RUNS = ['cd client && npm run lint', 'cd client && npm run build', 'cd backend && npm test'];

  test('gets its lint, its build and its set-up', () => {
    const { setup, gates } = detectIn(FILES);
    expect(setup).toBe('cd client && npm install --no-package-lock');
    expect(gates.map(({ gate }) => gate.run)).toEqual(RUNS);
    expect(gates.map(({ gate }) => gate.optional)).toEqual([true, undefined, undefined]);
  });

  test('gets them as optional gates if CI tests only the backend', () => {
    const ci = workflow({ test: job([{ run: 'npm test', 'working-directory': 'backend' }]) });
    const { gates } = detectIn({ ...FILES, [WORKFLOW]: ci });
    expect(gates.map(({ gate }) => gate.run)).toEqual(RUNS);
    expect(gates.map(({ gate }) => gate.optional)).toEqual([true, true, undefined]);
  });
});

test.each([
  ['deno test', 'deno test', undefined],
  ['deno test --allow-read=data -N', 'deno test --allow-read=data -N', undefined],
  ['deno test -A', 'deno test -A', undefined],
  ['deno test --parallel', 'deno test --parallel', 'deno test'],
  ['deno task ci', 'deno test -R', undefined],
  ['deno test --allow-env | tee log', 'deno test --allow-env', undefined],
])('where CI runs %s, Deno gets no more permissions than there', (step, run, fallback) => {
  const files = { 'deno.json': { tasks: { ci: 'deno test -R' } }, [WORKFLOW]: workflow({ test: job([step]) }) };
  expect(detectIn(files).gates.map(({ gate }) => [gate.run, gate.fallback])).toEqual([[run, fallback]]);
});
