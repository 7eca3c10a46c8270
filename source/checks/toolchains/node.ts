import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import type { Folder, Toolchain } from './folder.ts';

const table = z.record(z.string(), z.string().catch('')).catch({});
const manifestSchema = z.object({
  scripts: table,
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  packageManager: z.string().catch(''),
  workspaces: z.unknown().optional(),
});

/** Reads a package.json as far as it makes sense: a broken one is for the package manager to report. */
export function parseManifest(text: string): z.infer<typeof manifestSchema> {
  return manifestSchema.safeParse(parse(text.replace(/^\uFEFF/, ''))).data ?? manifestSchema.parse({});
}

const NPM = {
  name: 'npm',
  locks: ['package-lock.json', 'npm-shrinkwrap.json'],
  locked: 'npm ci',
  unlocked: 'npm install --no-package-lock',
};
const MANAGERS = [
  {
    name: 'pnpm',
    locks: ['pnpm-lock.yaml'],
    locked: 'pnpm install --frozen-lockfile',
    unlocked: 'pnpm install --no-lockfile',
  },
  {
    name: 'yarn',
    locks: ['yarn.lock'],
    locked: 'yarn install --frozen-lockfile',
    unlocked: 'yarn install --no-lockfile',
  },
  {
    name: 'bun',
    locks: ['bun.lock', 'bun.lockb'],
    locked: 'bun install --frozen-lockfile',
    unlocked: 'bun install --no-save',
  },
  NPM,
];
const MODERN_YARN = { locked: 'yarn install --immutable', unlocked: 'yarn install' };

/** For each gate, the scripts that may serve, best first. */
const SCRIPTS = {
  lint: ['lint'],
  typecheck: ['typecheck', 'type-check', 'check-types'],
  build: ['build'],
  test: ['test', 'test:ci', 'test:run', 'test:unit'],
};
const NEVER_A_GATE =
  /no test specified|--watch(All)?(?![\w=-])|--watch(All)?=true|\b(nodemon|vitest (watch|dev)|cypress open)\b|\b(tsc|mocha|ava|vitest|rollup|webpack)\b[^&|;]* -w\b/;
const WATCHES_UNLESS_CI = /\b(vitest(?! run)|(react-scripts|craco|react-app-rewired) test)\b/;

export function detectNode(folder: Folder): Toolchain | null {
  if (!folder.has('package.json')) return null;
  const { scripts, packageManager, workspaces, ...groups } = parseManifest(folder.read('package.json'));
  const folders = upToRepository(folder.root);
  const isThere = (name: string) => folders.some((above) => existsSync(join(above, name)));
  const manager =
    MANAGERS.find(({ name }) => packageManager.startsWith(`${name}@`)) ??
    MANAGERS.find(({ locks }) => folder.has(...locks)) ??
    MANAGERS.find(({ name, locks }) => locks.some(isThere) || isThere(`${name}-workspace.yaml`)) ??
    NPM;

  const isModernYarn = manager.name === 'yarn' && (isThere('.yarnrc.yml') || /^yarn@(?!1\.)/.test(packageManager));
  const { locked, unlocked } = isModernYarn ? MODERN_YARN : manager;
  const isLockedAbove = !folder.has(...manager.locks) && manager.locks.some(isThere);
  // `npm ci` would fail in a folder that is not a workspace of the lock above it.
  const fromLock = manager === NPM && isLockedAbove ? 'npm install --no-save' : locked;
  const install = manager.locks.some(isThere) ? fromLock : unlocked;
  const hasPackages =
    Object.values(groups).some((group) => Object.keys(group).length > 0) ||
    Boolean(workspaces) ||
    isThere('pnpm-workspace.yaml') ||
    isModernYarn ||
    isLockedAbove;

  const gates: Toolchain['gates'] = {};
  for (const [gate, candidates] of Object.entries(SCRIPTS)) {
    const script = candidates.find((name) => scripts[name]?.trim() && !NEVER_A_GATE.test(expand(name, scripts)));
    if (script === undefined) continue;
    const run = invocation(manager.name, script, expand(script, scripts));
    gates[gate] = WATCHES_UNLESS_CI.test(expand(script, scripts)) ? `CI=true ${run}` : run;
  }
  return { name: 'node', setup: hasPackages ? install : null, gates };
}

/** The scripts that a command runs, itself or through other scripts. */
export function scriptsReachedFrom(command: string, scripts: Record<string, string>): string[] {
  const texts = [command];
  const reached = new Set<string>();
  for (const text of texts) {
    for (const call of text.match(/\b(npm|pnpm|yarn|bun|run-[sp]|npm-run-all|node --run)\b[^&|;]*/g) ?? []) {
      for (const name of call.split(/[\s'"]+/).flatMap((word) => [word, `pre${word}`, `post${word}`])) {
        if (!Object.hasOwn(scripts, name) || reached.has(name)) continue;
        reached.add(name);
        texts.push(scripts[name] ?? '');
      }
    }
  }
  return [...reached];
}

function expand(script: string, scripts: Record<string, string>): string {
  return scriptsReachedFrom(`npm run ${script}`, scripts)
    .map((name) => scripts[name])
    .join(' ; ');
}

function invocation(manager: string, script: string, text: string): string {
  // `bun test` is Bun's own test runner, not the script.
  const run = script === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${script}`;
  if (text.trim() !== 'ng test') return run;
  return `${run}${manager === 'npm' ? ' --' : ''} --watch=false`;
}

/** A monorepo keeps its lock file above the project. Outside a repository, only the project itself counts. */
function upToRepository(root: string): string[] {
  const folders: string[] = [];
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder)) {
    folders.push(folder);
    if (existsSync(join(folder, '.git'))) return folders;
  }
  return [root];
}
