import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import type { Agent } from 'package-manager-detector';
import { resolveCommand } from 'package-manager-detector/commands';
import { LOCKS } from 'package-manager-detector/constants';
import { z } from 'zod';
import { foldersUpToTop } from '../../text/paths.ts';
import type { ProjectFolder } from '../project-folder.ts';
import { watches, watchesUnlessInCi } from '../scripts/watch-mode.ts';
import type { Toolchain } from './toolchain.ts';

const table = z.record(z.string(), z.string().catch('')).catch({});
const manifestSchema = z.object({
  name: z.string().catch(''),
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

/** For each manager, best first, how it installs where there is no lock file, without writing one. */
const INSTALL_WITHOUT_LOCK = {
  pnpm: 'pnpm install --no-lockfile',
  yarn: 'yarn install --no-lockfile',
  bun: 'bun install --no-save',
  npm: 'npm install --no-package-lock',
};
type Manager = keyof typeof INSTALL_WITHOUT_LOCK;
const MANAGERS = Object.keys(INSTALL_WITHOUT_LOCK) as Manager[];

/** For each gate, the scripts that may serve, best first. */
const SCRIPTS = {
  lint: ['lint'],
  typecheck: ['typecheck', 'type-check', 'check-types'],
  build: ['build'],
  test: ['test', 'test:ci', 'test:run', 'test:unit'],
};

/** The test script that `npm init` writes only says this, and fails. */
const PLACEHOLDER = 'no test specified';

const isNeverAGate = (script: string) => script.includes(PLACEHOLDER) || watches(script);

export function detectNode(folder: ProjectFolder): Toolchain | null {
  if (!folder.has('package.json')) return null;
  const { name: _, scripts, packageManager, workspaces, ...groups } = folder.parsed('package.json', parseManifest);
  const isThere = (name: string) => isHereOrAbove(folder, name);
  const manager = managerOf(folder);

  const isModernYarn = manager === 'yarn' && (isThere('.yarnrc.yml') || /^yarn@(?!1\.)/.test(packageManager));
  const isLocked = locksOf(manager).some((name) => isHereOrAbove(folder, name, folder.reachesLanes));
  const isLockedAbove = isLocked && !locksOf(manager).some(folder.reachesLanes);
  const withoutLock = isModernYarn ? 'yarn install' : INSTALL_WITHOUT_LOCK[manager];
  // `npm ci` would fail in a folder that is not a workspace of the lock above it.
  const fromLock =
    manager === 'npm' && isLockedAbove ? 'npm install --no-save' : frozenInstall(isModernYarn ? 'yarn@berry' : manager);
  const install = isLocked ? fromLock : withoutLock;
  const hasPackages =
    Object.values(groups).some((group) => Object.keys(group).length > 0) ||
    Boolean(workspaces) ||
    isThere('pnpm-workspace.yaml') ||
    isModernYarn ||
    isLockedAbove;

  const gates: Record<string, string> = {};
  for (const [gate, candidates] of Object.entries(SCRIPTS)) {
    const script = candidates.find((name) => scripts[name]?.trim() && !isNeverAGate(expand(name, scripts)));
    if (script === undefined) continue;
    const run = invocation(manager, script, expand(script, scripts));
    gates[gate] = watchesUnlessInCi(expand(script, scripts)) ? `CI=true ${run}` : run;
  }
  return { name: 'node', manifest: 'package.json', setup: hasPackages ? install : null, gates };
}

/** The library's own `detect` is asynchronous, and looks above the repository. */
export function managerOf(folder: ProjectFolder): Manager {
  const { packageManager } = folder.parsed('package.json', parseManifest);
  const isThere = (name: string) => isHereOrAbove(folder, name);
  return (
    MANAGERS.find((name) => packageManager.startsWith(`${name}@`)) ??
    MANAGERS.find((name) => folder.has(...locksOf(name))) ??
    MANAGERS.find((name) => locksOf(name).some(isThere) || isThere(`${name}-workspace.yaml`)) ??
    'npm'
  );
}

function locksOf(manager: Manager): string[] {
  return Object.keys(LOCKS).filter((file) => LOCKS[file] === manager && !file.includes('workspace'));
}

function frozenInstall(agent: Agent): string {
  const { command, args = [] } = resolveCommand(agent, 'frozen', []) ?? {};
  // `i` is spelt out, since users read the command and it goes into their harness.yaml.
  return [command, ...args.map((word) => (word === 'i' ? 'install' : word))].join(' ');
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
function isHereOrAbove({ root, exists }: ProjectFolder, name: string, counts = exists): boolean {
  const folders = foldersUpToTop(root, exists);
  return folders.length > 0 ? folders.some((folder) => counts(join(folder, name))) : counts(name);
}
