import picomatch from 'picomatch';

/** Folders that tools fill and nobody commits, whether or not .gitignore says so. */
export const INSTALLED_FOLDERS = [
  'node_modules',
  '.venv',
  '__pycache__',
  '*.egg-info',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.tox',
  '.gradle',
  '.next',
];

/** The names under which tools keep their caches among installed packages. */
export const TOOL_CACHE = /^(\.cache|\.tmp|\.vite|\.vite-temp|\.vitest|__pycache__)$/;

const isInstalledFolder = picomatch(INSTALLED_FOLDERS, { dot: true });

/** Whether the path lies in such a folder. One among test fixtures is written by hand. */
export function isInstalled(path: string): boolean {
  const folders = path.split('/').slice(0, -1);
  const depth = folders.findIndex((name) => isInstalledFolder(name));
  return depth >= 0 && !folders.slice(0, depth).some((name) => /fixtures?|testdata/i.test(name));
}
