import type { Code } from './code.ts';

/**
 * `test` covers fixtures, snapshots and helpers too. `settings` say how the tests are run. A `manifest` says that
 * among other things. Docs, data, styles, templates and other config are `other`.
 */
export type Role = 'source' | 'test' | 'settings' | 'manifest' | 'other';

const PROGRAM =
  /\.([cm]?[jt]s|[jt]sx|vue|svelte|astro|coffee|py|pyx|go|rs|java|kts?|scala|groovy|clj[sc]?|cs|fs|vb|swift|mm?|c|h|cc|[ch]pp|cxx|hh|cu|zig|nim|d|rb|php|p[lm]|lua|exs?|erl|hs|ml|elm|dart|r|jl|cr|sol|tcl|lisp|scm|rkt|el|f90|sh|bash|zsh|ps1)$/i;
const PROSE = /\.(mdx?|rst|adoc)$|(^|\/)(README|CHANGELOG|LICENSE)[^/]*$/i;
const TEST_DATA = /(^|\/)(testdata|__fixtures__|__snapshots__)\/|\.(snap|snapshot|golden|t|bats|feature)$/;
const TEST_FOLDER = /(^|\/)(tests?|__tests?__|e2e|[\w.]+\.Tests?)\//i;
const TEST_PROGRAM =
  /[._-](test|spec)s?(-d)?\.\w+$|(^|\/)tests?\.\w+$|[a-z]Tests?\.(java|kt|scala|cs|fs|swift|php)$|(^|\/)specs?\/.*\.([cm]?[jt]sx?|rb|lua|cr)$/;
const RUNNER_SETTINGS =
  /(^|\/)((vitest|vite|jest|playwright|karma|ava|babel)\.([\w-]+\.)?(config|conf|workspace|setup)(\.[\w-]+)?\.\w+|setupTests\.\w+|\.mocharc[^/]*|mocha\.opts|\.taprc|\.rspec|node\.config\.json|conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|phpunit\.xml[^/]*|\.cargo\/config(\.toml)?|nextest\.toml|go\.work|__mocks__\/.+)$/;
const MANIFEST =
  /(^|\/)(package(-lock)?\.json|pyproject\.toml|setup\.(cfg|py)|Cargo\.toml|go\.(mod|sum)|pom\.xml|pnpm-[a-z]+\.yaml|\.gitignore|\.gitattributes|[^/]+\.(lock|gradle|gradle\.kts))$/;
const CONFIG_PROGRAM = /(^|\/)(\.[^/]+rc|[^/]+\.config)\.[cm]?[jt]s$|(^|\/)docs?\/(source\/)?conf\.py$/;
const TASK_FILES: [command: RegExp, file: RegExp][] = [
  [/\bmake\b/, /(^|\/)(GNUmakefile|[Mm]akefile)$|\.mk$/],
  [/\bjust\b/, /(^|\/)\.?[Jj]ustfile$/],
];

/** The test gates' commands with the scripts that they reach, and the paths among their words. */
export interface TestCommands {
  text: string;
  paths: string[];
}

/** `code` is either version of the file. */
export function roleOf(path: string, code: Code | null, commands: TestCommands): Role {
  if (RUNNER_SETTINGS.test(path)) return 'settings';
  if (isTestFile(path, code)) return 'test';
  if (MANIFEST.test(path)) return 'manifest';
  if (TASK_FILES.some(([command, file]) => command.test(commands.text) && file.test(path))) return 'settings';
  // A command may name the source too, to compile it or to measure its coverage.
  const isScript = !PROGRAM.test(path) || /test|check|config|setup|^(scripts?|tools|\.?ci)\/|\.(ba)?sh$/.test(path);
  if (commands.paths.includes(path) && isScript && !PROSE.test(path)) return 'settings';
  const isConfig = CONFIG_PROGRAM.test(path) && !/(^|\/)(src|source|lib|app)\//.test(path);
  return PROGRAM.test(path) && !isConfig ? 'source' : 'other';
}

export function isTestFile(path: string, code: Code | null): boolean {
  if (TEST_DATA.test(path)) return true;
  if (TEST_FOLDER.test(path)) return !/(^|\/)README[^/]*$/i.test(path);
  if (!PROGRAM.test(path)) return /(^|\/)fixtures\//.test(path) && !PROSE.test(path);
  if (TEST_PROGRAM.test(path)) return true;
  // Runners take test-cart.js for a test, but test-results.ts may as well be source.
  const isNamedLikeOne = /(^|\/)test[_-][^/]*$/.test(path);
  if (!code) return isNamedLikeOne;
  if (code.inlineTests.length > 0) return false;
  const imports = code.imports.map(code.textOf).join('\n');
  if (isNamedLikeOne) return code.tests.length > 0 || /\b(assert|pytest|unittest)\b/.test(imports);
  return code.tests.length > 0 && /['"](node:test|vitest|@jest\/globals|bun:test)['"]/.test(imports);
}

/** Code that no test is expected to run, or that a build writes. */
export function isBesideTheProduct(path: string): boolean {
  return /(^|\/)(examples?|bench|benches|benchmarks?|docs?|fuzz|dist|vendor)\/|\.(min\.js|d\.ts|pb\.go)$|_pb2\.py$/.test(
    path,
  );
}
