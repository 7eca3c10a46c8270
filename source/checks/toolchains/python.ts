import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { tomlTable } from '../toml.ts';
import type { ProjectFolder, Toolchain } from './toolchain.ts';

const REQUIREMENTS = /^((dev|test)[-_])?requirements([-_](dev|tests?))?\.txt$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/;
const DEVELOPMENT = ['dev', 'test', 'tests', 'testing'];

export function detectPython(folder: ProjectFolder): Toolchain | null {
  const requirements = folder.names.filter((name) => REQUIREMENTS.test(name));
  const manifests = ['pyproject.toml', 'setup.py', 'setup.cfg', 'tox.ini', ...requirements];
  const declared = manifests.map(folder.read).join('\n');
  const tests = testFiles(folder);
  if (!folder.has(...manifests) && tests.length === 0) return null;

  const pyproject = folder.read('pyproject.toml');
  const needsPytest =
    /\bpytest\b/.test(declared) ||
    folder.has('pytest.ini', 'conftest.py') ||
    tests.some((file) => /^(def test|import pytest|from pytest)/m.test(folder.read(file)));
  const test = testModule(folder, tests, needsPytest);
  const gatesWith = (python: string): Toolchain['gates'] => (test ? { test: `${python} ${test}` } : {});

  if (folder.has('uv.lock')) {
    const extras = listedIn(pyproject, 'project.optional-dependencies').map((extra) => ` --extra ${extra}`);
    const withPytest = needsPytest && !/"pytest"/.test(folder.read('uv.lock')) ? ' --with pytest' : '';
    return {
      name: 'python',
      setup: `uv sync --frozen${extras.join('')}`,
      gates: gatesWith(`uv run --frozen${withPytest} python`),
    };
  }
  if (folder.has('poetry.lock') || tomlTable(pyproject, 'tool.poetry')) {
    return { name: 'python', setup: 'poetry install --no-interaction', gates: gatesWith('poetry run python') };
  }

  const packages = [
    ...requirements.filter((name) => /^\s*[^#\s]/m.test(folder.read(name))).map((name) => `-r ${name}`),
    ...editableInstall(folder, pyproject),
    ...(needsPytest ? ['pytest'] : []),
  ];
  if (packages.length === 0) return { name: 'python', setup: null, gates: gatesWith('python3') };
  // Older versions of pip lack --group.
  const groups = listedIn(pyproject, 'dependency-groups').map((group) => `--group ${group}`);
  const steps = [...(groups.length > 0 ? ['--upgrade pip'] : []), [...packages, ...groups].join(' ')];
  const setup = ['python3 -m venv .venv', ...steps.map((step) => `.venv/bin/python -m pip install ${step}`)];
  return { name: 'python', setup: setup.join(' && '), gates: gatesWith('.venv/bin/python') };
}

function testModule(folder: ProjectFolder, tests: string[], needsPytest: boolean): string | null {
  if (needsPytest) return '-m pytest';
  if (folder.has('manage.py')) return 'manage.py test';
  // With no test to find, older versions of unittest pass.
  const [first] = tests.filter((file) => /(^|\/)test[^/]*$/.test(file));
  if (first === undefined) return null;
  const [top, below] = first.split('/');
  const isPackage = below === undefined || statSync(join(folder.root, `${top}/__init__.py`), { throwIfNoEntry: false });
  return isPackage ? '-m unittest discover' : `-m unittest discover -s ${top}`;
}

function testFiles({ root, names }: ProjectFolder): string[] {
  const nested = ['tests', 'test']
    .filter((name) => statSync(join(root, name), { throwIfNoEntry: false })?.isDirectory())
    .flatMap((name) => readdirSync(join(root, name), { recursive: true }).map((file) => `${name}/${file}`));
  return [...names, ...nested].filter((file) => TEST_FILE.test(file)).slice(0, 50);
}

function editableInstall(folder: ProjectFolder, pyproject: string): string[] {
  if (!folder.has('setup.py') && !tomlTable(pyproject, 'project') && !tomlTable(pyproject, 'build-system')) return [];
  const extras = listedIn(pyproject, 'project.optional-dependencies');
  return [extras.length > 0 ? `-e '.[${extras.join(',')}]'` : '-e .'];
}

/** The keys of this TOML table that hold tools for development. */
function listedIn(pyproject: string, table: string): string[] {
  const groups = tomlTable(pyproject, table) ?? {};
  return DEVELOPMENT.filter((key) => key in groups);
}
