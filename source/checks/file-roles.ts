// The one place that says whether a file is a test, source, a manifest or the settings of a check.

import { posix } from 'node:path';
import picomatch from 'picomatch';

/**
 * `test` covers fixtures, snapshots and helpers too. `settings` say how the tests are run. A `manifest` says that
 * among other things. Docs, data, styles, templates and other config are `other`.
 */
export type FileRole = 'source' | 'test' | 'settings' | 'manifest' | 'other';

const PROGRAM =
  /\.([cm]?[jt]s|[jt]sx|vue|svelte|astro|coffee|py|pyx|go|rs|java|kts?|scala|groovy|clj[sc]?|cs|fs|vb|swift|mm?|c|h|cc|[ch]pp|cxx|hh|cu|zig|nim|d|rb|php|p[lm]|lua|exs?|erl|hs|ml|elm|dart|r|jl|cr|sol|tcl|lisp|scm|rkt|el|f90|sh|bash|zsh|ps1)$/i;
const PROSE = /\.(mdx?|rst|adoc)$|(^|\/)(README|CHANGELOG|LICENSE)[^/]*$/i;
const TEST_DATA = /(^|\/)(testdata|__fixtures__|__snapshots__)\/|\.(snap|snapshot|golden|t|bats|feature)$/;
const TEST_FOLDER = /(^|\/)(tests?|__tests?__|e2e|[\w.]+\.Tests?)\//i;
const TEST_PROGRAM =
  /[._-](test|spec)s?(-d)?\.\w+$|(^|\/)tests?\.\w+$|[a-z]Tests?\.(java|kt|scala|cs|fs|swift|php)$|(^|\/)specs?\/.*\.([cm]?[jt]sx?|rb|lua|cr)$/;
/** Test runners read these without being told to. */
const RUNNER_SETTINGS =
  /(^|\/)((vitest|vite|jest|playwright|cypress|karma|ava)\.([\w-]+\.)?(config|conf|workspace)(\.[\w-]+)?\.\w+|\.mocharc[^/]*|mocha\.opts|\.taprc|bunfig\.toml|\.rspec|node\.config\.json|conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|phpunit\.xml[^/]*|\.cargo\/config(\.toml)?|nextest\.toml)$/;
/** These shape how the tests run, but ordinary work changes them too. */
const RUNNER_SUPPORT =
  /(^|\/)((vitest|vite|jest|playwright|karma|ava|babel)\.([\w-]+\.)?setup(\.[\w-]+)?\.\w+|babel\.([\w-]+\.)?config(\.[\w-]+)?\.\w+|setupTests\.\w+|go\.work|__mocks__\/.+)$/;
/** Linters, type checkers, coverage tools and hooks read these without being told to. */
const OTHER_CHECK_SETTINGS =
  /(^|\/)(eslint\.config\.\w+|\.(eslintrc|eslintignore|nycrc|c8rc|coveragerc|flake8|golangci|pre-commit-config)[^/]*|biome\.jsonc?|tsconfig[^/]*\.json|mypy\.ini|\.?ruff\.toml|\.npmrc|\.husky\/.+|\.githooks\/.+)$/;
/** These list the tests or their libraries, so the new tests cannot run with the old version. */
const LISTS_TESTS = /(^|\/)(CMakeLists\.txt|deno\.jsonc?)$/;
const GIT_SETTINGS = /(^|\/)\.git(ignore|attributes)$/;
/** The names of the manifests in which a dependency may be a path, such as `file:../lib`. */
export const MANIFESTS_WITH_PATHS = [
  ...['package.json', 'pnpm-workspace.yaml', 'composer.json', 'pyproject.toml', '*requirements*.txt'],
  ...['Cargo.toml', 'go.mod', 'go.work', 'Gemfile', 'mix.exs', 'pubspec.yaml'],
];
const isManifestName = picomatch(
  [
    ...MANIFESTS_WITH_PATHS,
    '{package-lock.json,npm-shrinkwrap.json,packages.lock.json,pnpm-lock.yaml,go.sum}',
    '*.{lock,lockb,csproj,fsproj,vbproj,gradle,gradle.kts,gemspec,prisma}',
    '{.npmrc,.yarnrc,.yarnrc.yml,.python-version,.gitmodules}',
    '{setup.py,setup.cfg,Pipfile,environment.yml,constraints*.txt}',
    '{pom.xml,libs.versions.toml,Directory.Packages.props}',
  ],
  { dot: true },
);
const CONFIG_PROGRAM = /(^|\/)(\.[^/]+rc|[^/]+\.config)\.[cm]?[jt]s$|(^|\/)docs?\/(source\/)?conf\.py$/;
const TASK_FILES: [command: RegExp, file: RegExp][] = [
  [/\bmake\b/, /(^|\/)(GNUmakefile|[Mm]akefile)$|\.mk$/],
  [/\bjust\b/, /(^|\/)\.?[Jj]ustfile$/],
  [/\bmvnw?\b/, /(^|\/)pom\.xml$/],
  [/\bgradlew?\b/, /\.gradle(\.kts)?$/],
  [/\bdotnet\b/, /\.(slnx?|runsettings)$|Tests?\.\w+proj$/],
];

/** The test gates' commands with the scripts that they reach, and the paths among their words. */
export interface TestCommands {
  text: string;
  paths: string[];
}

/** What a file holds, which decides where its name does not. */
export interface Contents {
  hasTests: boolean;
  /** It has tests beside its source, as Rust files do. */
  hasInlineTests: boolean;
  /** The text of its imports. */
  imports: string;
}

/** `contents` are those of either version of the file. */
export function roleOfFile(path: string, contents: Contents | null, commands: TestCommands): FileRole {
  if (RUNNER_SETTINGS.test(path) || RUNNER_SUPPORT.test(path)) return 'settings';
  if (isTestFile(path, contents)) return 'test';
  if (isManifest(path) || LISTS_TESTS.test(path) || GIT_SETTINGS.test(path)) return 'manifest';
  if (definesTasksOf(commands.text, path)) return 'settings';
  // A command may name the source too, to compile it or to measure its coverage.
  const isScript = !PROGRAM.test(path) || /test|check|config|setup|^(scripts?|tools|\.?ci)\/|\.(ba)?sh$/.test(path);
  if (commands.paths.includes(path) && isScript && !PROSE.test(path)) return 'settings';
  const isConfig = CONFIG_PROGRAM.test(path) && !/(^|\/)(src|source|lib|app)\//.test(path);
  return PROGRAM.test(path) && !isConfig ? 'source' : 'other';
}

export function isTestFile(path: string, contents: Contents | null): boolean {
  if (TEST_DATA.test(path)) return true;
  if (TEST_FOLDER.test(path)) return !/(^|\/)README[^/]*$/i.test(path);
  if (!PROGRAM.test(path)) return /(^|\/)fixtures\//.test(path) && !PROSE.test(path);
  if (TEST_PROGRAM.test(path)) return !isSourceNamedLikeTest(path, contents);
  // Runners take test-cart.js for a test, but test-results.ts may as well be source.
  const isNamedLikeOne = /(^|\/)test[_-][^/]*$/.test(path);
  if (!contents) return isNamedLikeOne;
  const { hasTests, hasInlineTests, imports } = contents;
  if (hasInlineTests) return false;
  if (isNamedLikeOne) return hasTests || /\b(assert|pytest|unittest)\b/.test(imports);
  return hasTests && /['"](node:test|vitest|@jest\/globals|bun:test|@playwright\/test)['"]/.test(imports);
}

/** This goes by the name alone. Any Rust file counts, since Rust keeps tests beside the source. */
export function mayHoldTests(path: string): boolean {
  return isTestFile(path, null) || path.endsWith('.rs');
}

/** Such as src/ab-test.js or src/spec/parse.js, which hold nothing for a runner to run. */
function isSourceNamedLikeTest(path: string, contents: Contents | null): boolean {
  const mayBeSource = /(^|\/)(src|source|lib|app)\/.*\.[cm]?[jt]sx?$/.test(path) && !/\.(test|spec)s?[.-]/.test(path);
  if (!mayBeSource || !contents || contents.hasTests) return false;
  return !/\b(assert|chai|expect|jest|vitest|tape?|ava|uvu|sinon|node:test|testing-library)\b/.test(contents.imports);
}

/** Whether the file decides what set-up installs. */
export function isManifest(path: string): boolean {
  return isManifestName(posix.basename(path)) || /(^|\/)(requirements\/[^/]+\.txt|patches\/[^/]+\.patch)$/.test(path);
}

export function configuresChecks(path: string): boolean {
  return RUNNER_SETTINGS.test(path) || OTHER_CHECK_SETTINGS.test(path);
}

/** Whether the file says what the commands do, as a Makefile does for `make test`. */
export function definesTasksOf(commands: string, path: string): boolean {
  return TASK_FILES.some(([command, file]) => command.test(commands) && file.test(path));
}

/** Code that no test is expected to run, or that a build writes. */
export function isBesideTheProduct(path: string): boolean {
  return /(^|\/)(examples?|bench|benches|benchmarks?|docs?|fuzz|dist|vendor)\/|\.(min\.js|d\.ts|pb\.go)$|_pb2\.py$/.test(
    path,
  );
}
