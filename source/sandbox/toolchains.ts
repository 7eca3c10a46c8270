// What an install or a build needs from outside the lane, and so what a sandbox has to let through.

import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import envPaths from 'env-paths';
import { findProgram } from '../config/find-program.ts';
import type { Environment } from '../processes/supervisor.ts';
import { shortHash } from '../text/names.ts';
import { inHome, withHome, xdgFolder } from '../text/paths.ts';
import { listeningPorts } from './listening.ts';
import { portsFrom } from './ports.ts';

const PUBLIC_REGISTRIES = [
  ...['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com', 'nodejs.org', 'jsr.io', 'npm.jsr.io'],
  ...['pypi.org', 'files.pythonhosted.org', 'proxy.golang.org', 'sum.golang.org'],
  ...['crates.io', 'index.crates.io', 'static.crates.io', 'rubygems.org', 'index.rubygems.org'],
  ...['repo.maven.apache.org', 'repo1.maven.org', 'plugins.gradle.org', 'services.gradle.org', 'api.nuget.org'],
];
const REGISTRY_VARIABLE = /^((npm|yarn|bun|corepack|pip|uv|cargo)_\w*(registry|index)\w*|GOPROXY)$/i;
/** These lie under HOME. A project's own files are not trusted, since Lucy can write any host into them. */
const REGISTRY_FILES = [
  ...['.npmrc', '.yarnrc', '.yarnrc.yml', '.bunfig.toml', '.cargo/config.toml', '.config/go/env'],
  ...['.config/pip/pip.conf', '.pip/pip.conf', '.config/uv/uv.toml'],
];
/** Each names a cache that would otherwise lie in the user's cache folder. */
const MOVED_CACHES = [
  ...['CCACHE_DIR', 'SCCACHE_DIR', 'POETRY_CACHE_DIR', 'PRE_COMMIT_HOME', 'COMPOSER_CACHE_DIR', 'GOLANGCI_LINT_CACHE'],
  ...['PLAYWRIGHT_BROWSERS_PATH', 'PUPPETEER_CACHE_DIR', 'CYPRESS_CACHE_FOLDER'],
];

/** Whether the host is a public package registry, or one that the user's package managers are pointed at. */
export function isRegistry(host: string, env: Environment): boolean {
  const settings = [
    ...Object.entries(env).flatMap(([name, value]) => (REGISTRY_VARIABLE.test(name) ? [value] : [])),
    ...REGISTRY_FILES.map((file) => settingsIn(env, file)),
  ];
  const mirrors = [...settings.join('\n').matchAll(/https?:\/\/(?:[^\s/]*@)?([\w.-]+)/g)].map(([, name]) => name);
  return [...PUBLIC_REGISTRIES, ...mirrors].some((name) => name?.toLowerCase() === host.toLowerCase());
}

/** The toolchains' caches. Those of a program on PATH are made here, as a sandbox can open only a folder that exists. */
export function prepareCaches(env: Environment): string[] {
  const folders = Object.entries(cachesOf(env)).flatMap(([program, paths]) =>
    paths
      .filter((path) => path !== undefined)
      .filter((path) => isAbsolute(path) && (existsSync(path) || (findProgram(program, env) && canMake(path)))),
  );
  return [...new Set([...folders, ...cachesIfPresent(env).filter((path) => existsSync(path))])];
}

/** The proof builds into this, so that nothing made from broken code enters a cache of the user's. */
export function proofCachesFolder(): string {
  return join(envPaths('harness', { suffix: '' }).cache, 'proof');
}

/** Only caches that a tool fills by itself are moved. Those that hold downloads stay where they are, to be read. */
export function proofCacheVariables(): Environment {
  const names = [
    ...['GOCACHE', 'UV_CACHE_DIR', 'CCACHE_DIR', 'SCCACHE_DIR', 'ZIG_GLOBAL_CACHE_DIR', 'npm_config_logs_dir'],
    ...['CHROME_CONFIG_HOME', 'VIRTUALENV_OVERRIDE_APP_DATA', 'WRANGLER_LOG_PATH'],
  ];
  return Object.fromEntries(names.map((name) => [name, join(proofCachesFolder(), name.toLowerCase())]));
}

/** Karma, Vitest and Testem serve a browser's tests on these ports, or on the next one that is free. */
export function freeTestRunnerPorts(): number[] {
  const taken = listeningPorts();
  return [9876, 63_315, 7357].flatMap(portsFrom).filter((port) => !taken.has(port));
}

/** Turns confined tools away from what stays closed to them. A variable that the user has set is left as it is. */
export function confinedVariables(env: Environment, directory: string, temporary: string): Environment {
  const own = (name: string) => join(xdgFolder(env, 'CACHE'), 'harness/tools', name);
  const variables = {
    // These would write beside their settings or logins.
    CHROME_CONFIG_HOME: own('chrome'),
    WRANGLER_LOG_PATH: own('wrangler'),
    ASTRO_TELEMETRY_DISABLED: '1',
    NO_UPDATE_NOTIFIER: '1',
    // These would write to XDG_RUNTIME_DIR, which holds the sockets of the user's desktop.
    JUST_TEMPDIR: temporary,
    CCACHE_TEMPDIR: join(temporary, `ccache-${process.getuid?.()}`),
    GSETTINGS_BACKEND: 'memory',
    // A build server has the rights of whoever started it, so one that lanes shared could write to only one of them.
    SCCACHE_SERVER_UDS: join(temporary, `sccache-${shortHash(directory)}`),
    MSBUILDDISABLENODEREUSE: '1',
    UseSharedCompilation: 'false',
  };
  return {
    ...Object.fromEntries(Object.entries(variables).filter(([name]) => !(name in env))),
    GRADLE_OPTS: `-Dorg.gradle.daemon=false ${env.GRADLE_OPTS ?? ''}`.trim(),
  };
}

/**
 * Lists the caches by the program that uses them. No folder here holds a tool's settings, or is one that installers put
 * on PATH.
 */
function cachesOf(env: Environment): Record<string, (string | undefined)[]> {
  const home = (path: string) => join(env.HOME ?? '', path);
  const isMac = process.platform === 'darwin';
  const data = xdgFolder(env, 'DATA', home('.'));
  const goPath = env.GOPATH?.split(delimiter)[0] ?? home('go');
  const cargo = env.CARGO_HOME ?? home('.cargo');
  const rustup = env.RUSTUP_HOME ?? home('.rustup');
  const pnpm = env.PNPM_HOME ?? (isMac ? home('Library/pnpm') : join(data, 'pnpm'));
  const gradle = env.GRADLE_USER_HOME ?? home('.gradle');
  const npmrc = (key: string) => {
    const path = new RegExp(`^\\s*${key}\\s*=\\s*(.*\\S)`, 'm').exec(settingsIn(env, '.npmrc'))?.[1];
    return path && withHome(path, env.HOME);
  };
  return {
    // Go's builds, pip, uv, Poetry, Deno, pre-commit and many more keep theirs here.
    sh: [xdgFolder(env, 'CACHE', home('.')), isMac ? home('Library/Caches') : undefined, env.PIP_CACHE_DIR],
    npm: [env.npm_config_cache ?? env.NPM_CONFIG_CACHE ?? npmrc('cache') ?? home('.npm')],
    // In .tools, pnpm keeps the versions of itself that projects ask for.
    pnpm: [npmrc('store-dir') ?? join(pnpm, 'store'), join(pnpm, '.tools')],
    corepack: [env.COREPACK_HOME],
    yarn: [home('.yarn/berry'), env.YARN_CACHE_FOLDER],
    bun: [env.BUN_INSTALL_CACHE_DIR ?? join(env.BUN_INSTALL ?? home('.bun'), 'install/cache')],
    deno: [env.DENO_DIR],
    uv: [env.UV_CACHE_DIR, env.UV_PYTHON_INSTALL_DIR ?? join(data, 'uv/python')],
    go: [join(goPath, 'pkg'), env.GOMODCACHE, env.GOCACHE],
    cargo: [join(cargo, 'registry'), join(cargo, 'git')],
    rustup: within(rustup, 'downloads', 'tmp', 'update-hashes'),
    java: [
      ...within(home('.m2'), 'repository', 'wrapper'),
      ...within(gradle, 'caches', 'daemon', 'native', 'notifications', 'workers', 'wrapper', '.tmp'),
    ],
    dotnet: [env.NUGET_PACKAGES ?? home('.nuget/packages'), join(data, 'NuGet')],
    pipenv: [env.WORKON_HOME ?? join(data, 'virtualenvs')],
    hatch: [join(data, 'hatch/env')],
    pdm: [join(xdgFolder(env, 'STATE', home('.')), 'pdm')],
  };
}

/** These are never made: some are files, and some tools choose between their folders by which of them exists. */
function cachesIfPresent(env: Environment): string[] {
  const data = xdgFolder(env, 'DATA');
  return [
    ...within(env.CARGO_HOME ?? inHome(env, '.cargo'), '.package-cache', '.package-cache-mutate'),
    ...within(data, 'virtualenv', 'gem/specs', 'kotlin/daemon'),
    ...within(inHome(env), '.node-gyp', '.electron-gyp', '.bundle/cache', '.gem/specs', '.composer/cache'),
    ...within(inHome(env), '.ivy2/cache', '.sbt/boot', '.hex/packages', '.dotnet/toolResolverCache'),
    ...within(env.PUB_CACHE ?? inHome(env, '.pub-cache'), 'hosted', 'hosted-hashes', 'git', '_temp'),
    ...MOVED_CACHES.flatMap((name) => env[name] ?? []),
  ].filter((path) => isAbsolute(path));
}

function within(folder: string, ...names: string[]): string[] {
  return names.map((name) => join(folder, name));
}

function settingsIn({ HOME }: Environment, file: string): string {
  try {
    return HOME ? readFileSync(join(HOME, file), 'utf8').replace(/^\s*[#;].*/gm, '') : '';
  } catch {
    return '';
  }
}

function canMake(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true });
    return true;
  } catch {
    // The tool could not have written there without a sandbox either.
    return false;
  }
}
