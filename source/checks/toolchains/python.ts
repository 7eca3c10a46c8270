import type { ProjectFolder } from '../project-folder.ts';
import { quoteWord, splitCommands } from '../scripts/shell.ts';
import { tomlTable } from '../toml.ts';
import { looseTexts } from '../yaml.ts';
import type { Surroundings, Toolchain } from './toolchain.ts';

export const PYTHON_MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'tox.ini'];
const REQUIREMENTS = /^((dev|test)[-_])?requirements([-_](dev|tests?))?\.txt$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/;
const DEVELOPMENT = ['dev', 'test', 'tests', 'testing'];
/** Tools that CI often installs by name, since the project does not declare them. */
const CI_TOOL =
  /^(ruff|black|isort|flake8(-[\w-]+)?|pylint|mypy|pyright|codespell|pre-commit|tox|nox|coverage|(pytest|types)-[\w-]+)(==[\d.]+)?$/;
/** What setuptools does not take for a package or a module of the project's. */
const NOT_DISTRIBUTED =
  /^([._].*|tests?|docs?|examples?|scripts?|tools?|utils?|bin|ci|build|dist|venv|env|benchmarks?|(conftest|setup|manage|noxfile|tasks)\.py)$/;

export function detectPython(folder: ProjectFolder, around: Surroundings): Toolchain | null {
  const requirements = folder.names.filter((name) => REQUIREMENTS.test(name));
  const manifests = [...PYTHON_MANIFESTS, ...requirements];
  const declared = manifests.map(folder.read).join('\n');
  const tests = testFiles(folder);
  const manifest = manifests.find((name) => folder.has(name)) ?? tests[0];
  if (manifest === undefined) return null;

  const pyproject = folder.read('pyproject.toml');
  const needsPytest =
    /\bpytest\b/.test(declared) ||
    folder.has('pytest.ini', 'conftest.py') ||
    tests.some((file) => /^(def test|import pytest|from pytest)/m.test(folder.read(file)));
  const test = testModule(folder, tests, needsPytest);
  const toolchain = (setup: string | null, python: string, prefix: string): Toolchain => ({
    name: 'python',
    manifest,
    setup,
    gates: test ? { test: `${python} ${test}` } : {},
    prefix,
  });

  if (folder.has('uv.lock') || around.uvLock) {
    const withPytest = needsPytest && !/"pytest"/.test(folder.read('uv.lock') || around.uvLock) ? ' --with pytest' : '';
    const setup = folder.has('uv.lock') ? uvSync(folder, around.ci) : null;
    const found = toolchain(setup, `uv run --frozen${withPytest} python`, 'uv run --frozen ');
    // Each member has a `tests` of its own, and one pytest cannot import two modules of one name.
    const isTestedByMember = isUvWorkspace(folder) && !folder.has('pytest.ini') && !tomlTable(pyproject, 'tool.pytest');
    return tests.length === 0 && (isTestedByMember || !setup) ? { ...found, laneGates: {} } : found;
  }
  if (folder.has('poetry.lock') || tomlTable(pyproject, 'tool.poetry')) {
    return toolchain('poetry install --no-interaction', 'poetry run python', 'poetry run ');
  }

  const packages = [
    ...requirements.filter((name) => /^\s*[^#\s]/m.test(folder.read(name))).map((name) => `-r ${name}`),
    ...ownPackages(folder, pyproject),
    ...(needsPytest ? ['pytest'] : []),
  ];
  if (packages.length === 0) return toolchain(null, 'python3', '');
  const groups = listedIn(pyproject, 'dependency-groups').map((group) => `--group ${group}`);
  const ownInstall = [...packages, ...groups].join(' ');
  const forCi = installedByCi(folder, around.ci).filter((more) => !`${ownInstall} `.includes(`${more} `));
  const pip = '.venv/bin/python -m pip install';
  const setup = [
    'python3 -m venv .venv',
    // Older versions of pip lack --group.
    ...([...groups, ...forCi].some((words) => words.startsWith('--group')) ? [`${pip} --upgrade pip`] : []),
    `${pip} ${ownInstall}`,
    // Only optional gates need these.
    ...(forCi.length > 0 ? [`(${pip} ${forCi.join(' ')} || true)`] : []),
  ];
  // A lane has the top folder's environment on PATH already.
  return toolchain(setup.join(' && '), '.venv/bin/python', folder.path === '.' ? '' : 'PATH="$PWD/.venv/bin:$PATH" ');
}

/** The known tools, and the project's own groups, extras and lists of requirements, that CI gives to pip. */
function installedByCi(folder: ProjectFolder, ci: string): string[] {
  const groups = tomlTable(folder.read('pyproject.toml'), 'dependency-groups') ?? {};
  const wanted = splitCommands(ci.match(/\bpip3? install .*/g)?.join('\n') ?? '').flatMap(({ words }) =>
    words.flatMap((word, index) => {
      const flag = words[index - 1];
      if (flag === '--group') return Object.hasOwn(groups, word) ? `--group ${quoteWord(word)}` : [];
      if (flag === '-r') return /^\w[\w./-]*$/.test(word) && folder.exists(word) ? `-r ${word}` : [];
      if (/^\.\[[\w,-]+\]$/.test(word)) return `-e '${word}'`;
      return CI_TOOL.test(word) ? word : [];
    }),
  );
  // Two versions of one tool cannot be installed together.
  return [...new Map(wanted.map((words) => [words.replace(/==.*/, ''), words])).values()];
}

export function isUvWorkspace(folder: ProjectFolder): boolean {
  return tomlTable(folder.read('pyproject.toml'), 'tool.uv.workspace') !== null;
}

function uvSync(folder: ProjectFolder, ci: string): string {
  const pyproject = folder.read('pyproject.toml');
  const groups = tomlTable(pyproject, 'dependency-groups') ?? {};
  const syncs = tomlTable(pyproject, 'tool.uv')?.conflicts ? '' : (ci.match(/\buv sync .*/g)?.join(' ') ?? '');
  const namedByCi = [...syncs.matchAll(/--group[ =]([\w-]+)/g)]
    .map(([, name = '']) => name)
    .filter((name) => Object.hasOwn(groups, name));
  const flags = [
    ...(isUvWorkspace(folder) ? ['--all-packages'] : []),
    ...(syncs.includes('--all-extras')
      ? ['--all-extras']
      : listedIn(pyproject, 'project.optional-dependencies').map((extra) => `--extra ${extra}`)),
    ...(syncs.includes('--all-groups')
      ? ['--all-groups']
      : [...listedIn(pyproject, 'dependency-groups'), ...namedByCi]
          .filter((group) => group !== 'dev')
          .map((group) => `--group ${group}`)),
  ];
  return [folder.reachesLanes('uv.lock') ? 'uv sync --frozen' : 'uv sync', ...new Set(flags)].join(' ');
}

function testModule(folder: ProjectFolder, tests: string[], needsPytest: boolean): string | null {
  if (needsPytest) return '-m pytest';
  if (folder.has('manage.py')) return 'manage.py test';
  // With no test to find, older versions of unittest pass.
  const [first] = tests.filter((file) => /(^|\/)test[^/]*$/.test(file));
  if (first === undefined) return null;
  const [top, below] = first.split('/');
  const isPackage = below === undefined || folder.exists(`${top}/__init__.py`);
  return isPackage ? '-m unittest discover' : `-m unittest discover -s ${top}`;
}

function testFiles(folder: ProjectFolder): string[] {
  const filesUnder = (path: string): string[] => {
    const { names, folders } = folder.at(path);
    return [
      ...names.map((name) => `${path}/${name}`),
      ...folders
        .filter((name) => !/^(\.|__pycache__|node_modules)/.test(name))
        .flatMap((name) => filesUnder(`${path}/${name}`)),
    ];
  };
  const nested = ['tests', 'test'].filter((name) => folder.has(name)).flatMap(filesUnder);
  const depth = (file: string) => file.split('/').length;
  return [...folder.names, ...nested]
    .filter((file) => TEST_FILE.test(file))
    .sort((one, other) => depth(one) - depth(other))
    .slice(0, 50);
}

/** What pip is given to install the project, or only what it depends on if it is an app that cannot be installed. */
function ownPackages(folder: ProjectFolder, pyproject: string): string[] {
  if (!folder.has('setup.py') && !tomlTable(pyproject, 'project') && !tomlTable(pyproject, 'build-system')) return [];
  const extras = listedIn(pyproject, 'project.optional-dependencies');
  if (!isFlatApp(folder, pyproject)) return [extras.length > 0 ? `-e '.[${extras.join(',')}]'` : '-e .'];
  const optional = tomlTable(pyproject, 'project.optional-dependencies') ?? {};
  return looseTexts
    .parse([tomlTable(pyproject, 'project')?.dependencies, extras.map((extra) => optional[extra])])
    .map(quoteWord);
}

/** Left to guess, setuptools refuses a folder that has several packages or modules at its top. */
function isFlatApp(folder: ProjectFolder, pyproject: string): boolean {
  const backend = String(tomlTable(pyproject, 'build-system')?.['build-backend'] ?? 'setuptools');
  if (
    !backend.startsWith('setuptools') ||
    folder.has('setup.py', 'setup.cfg', 'src') ||
    tomlTable(pyproject, 'tool.setuptools')
  )
    return false;
  const isDistributed = (name: string) => !NOT_DISTRIBUTED.test(name) && /^\w+(\.py)?$/.test(name);
  const packages = folder.folders.filter(isDistributed);
  return (
    (packages.length > 0 ? packages : folder.names.filter((name) => name.endsWith('.py')).filter(isDistributed))
      .length > 1
  );
}

/** The keys of this TOML table that hold tools for development. */
function listedIn(pyproject: string, table: string): string[] {
  const groups = tomlTable(pyproject, table) ?? {};
  return DEVELOPMENT.filter((key) => key in groups);
}
