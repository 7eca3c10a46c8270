import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'shell-quote';
import { configuresChecks, definesTasksOf, isTestFile, mayHoldTests } from '../checks/file-roles.ts';
import { tomlTable } from '../checks/toml.ts';
import { parseManifest, scriptsReachedFrom } from '../checks/toolchains/node.ts';
import type { WeakenedCheck } from '../model/concerns.ts';
import { type Commits, projectPath } from './checkout.ts';
import { ABSENT, type FileChange } from './history.ts';
import { filesGaining } from './violations.ts';

const SKIP = [
  '(it|test|describe|suite|context)(\\.[a-z]+)?\\.(skip|skipIf|only|todo|fixme|fails|failing)[(.]',
  '(^|[^A-Za-z._])(xit|xtest|xdescribe|fit|fdescribe)\\([\'"`]',
  '[{,] *(skip|todo|only) *: *(true|[\'"])',
  '(^|[^A-Za-z])(t|this|ctx)\\.(skip|Skip|Skipf|SkipNow)\\(',
  'pytest\\.(mark\\.)?(skip|xfail)|@(unittest\\.)?(skip|expectedFailure)|\\.skipTest\\(',
  '#\\[ignore|@Disabled|@Ignore|\\[Ignore|\\(Skip *=',
].join('|');
const TEST_CASE =
  /^\s*((it|test)(\.\w+)?\(|x(it|test)\(|(async )?def test|func Test|#\[(\w+::)?test|@Test|\[(Fact|Theory|Test|TestMethod)\b)/gm;
const IMPORT = /^\s*(import|from)\b.*|\b(require\(|from )['"].*/gm;
const MOST_FILES_READ = 50;
const CHECK_TOOL = /^(tool:)?(pytest|coverage|ruff|mypy|flake8|pyright)/;

export async function findWeakenedChecks(
  checkout: Commits,
  base: string,
  commit: string,
  gateCommands: string[],
): Promise<WeakenedCheck[]> {
  const changes = await checkout.history.changes(base, commit);
  const tests = changes.filter(({ path }) => mayHoldTests(projectPath(checkout, path)));
  return [
    ...(await deletedTests(checkout, tests, changes)),
    ...(await skippedTests(checkout, { base, commit }, changes)),
    ...(await editedGates(checkout, base, changes, gateCommands)),
  ];
}

/** Patterns stand in for a parser, since these checks cover every language. */
function holdsTests(path: string, text: string): boolean {
  const hasTests = text.search(TEST_CASE) >= 0 || new RegExp(SKIP, 'm').test(text);
  return isTestFile(path, { hasTests, hasInlineTests: false, imports: text.match(IMPORT)?.join('\n') ?? '' });
}

async function skippedTests(
  checkout: Commits,
  range: Record<'base' | 'commit', string>,
  changes: FileChange[],
): Promise<WeakenedCheck[]> {
  const skipping = await filesGaining(checkout, range, changes, SKIP);
  const found: WeakenedCheck[] = [];
  for (const { path, after } of changes) {
    const shown = projectPath(checkout, path);
    if (skipping.includes(shown) && (path.endsWith('.rs') || holdsTests(shown, await checkout.history.textOf(after))))
      found.push({ how: 'skips', path: shown });
  }
  return found;
}

async function deletedTests(checkout: Commits, tests: FileChange[], changes: FileChange[]): Promise<WeakenedCheck[]> {
  const { history } = checkout;
  const countIn = async (side: FileChange['before']) => (await history.textOf(side)).match(TEST_CASE)?.length ?? 0;
  const found: WeakenedCheck[] = [];
  let filesRead = 0;
  for (const { path, before, after, removed } of tests) {
    const shown = projectPath(checkout, path);
    if (after.mode === ABSENT && isTestFile(shown, null)) {
      const moved = changes.find((other) => other.after.id === before.id);
      if (moved && tests.includes(moved)) continue;
      // Most test files are known by their path alone, and need not be read.
      if (holdsTests(shown, '') || holdsTests(shown, await history.textOf(before)))
        found.push({ how: 'deleted', path: shown });
    } else if (removed > 0 && filesRead++ < MOST_FILES_READ) {
      const [had, has] = await Promise.all([countIn(before), countIn(after)]);
      if (has < had) found.push({ how: 'fewer_tests', path: shown, had, has });
    }
  }
  return found;
}

async function editedGates(
  checkout: Commits,
  base: string,
  changes: FileChange[],
  gateCommands: string[],
): Promise<WeakenedCheck[]> {
  if (gateCommands.length === 0 || changes.length === 0) return [];
  const { git, history, prefix } = checkout;
  const commands = gateCommands.join(' ; ');
  const usesScripts = /\b(npm|pnpm|yarn|bun|node --run)\b/.test(commands);
  const manifest = usesScripts ? (await git.attempt(['cat-file', 'blob', `${base}:${prefix}package.json`])).stdout : '';
  const { scripts } = parseManifest(manifest);
  const everything = [commands, ...scriptsReachedFrom(commands, scripts).map((name) => scripts[name])].join(' ; ');
  const named = pathsNamedIn(everything);

  const found: WeakenedCheck[] = [];
  for (const { path, before, after } of changes) {
    const shown = projectPath(checkout, path);
    const bothTexts = () => Promise.all([history.textOf(before), history.textOf(after)]);
    if (posix.basename(path) === 'package.json' && usesScripts) {
      if (before.mode !== ABSENT) found.push(...editedScripts(shown, everything, ...(await bothTexts())));
    } else if (/(^|\/)(pyproject\.toml|setup\.cfg)$/.test(path)) {
      const [old, now] = (await bothTexts()).map(path.endsWith('.toml') ? settingsInToml : settingsInIni);
      if (!isDeepStrictEqual(old, now)) found.push({ how: 'settings', path: shown });
    } else if (configuresChecks(path)) {
      found.push({ how: before.mode === ABSENT ? 'config_added' : 'config_changed', path: shown });
    } else if (before.mode !== ABSENT && (named.includes(shown) || definesTasksOf(everything, path))) {
      found.push({ how: 'gate_file', path: shown });
    }
  }
  return found;
}

function editedScripts(path: string, commands: string, oldText: string, newText: string): WeakenedCheck[] {
  const [old, now] = [parseManifest(oldText).scripts, parseManifest(newText).scripts];
  return [...new Set([...scriptsReachedFrom(commands, old), ...scriptsReachedFrom(commands, now)])]
    .filter((name) => old[name] !== now[name])
    .map((name) => ({ how: 'script', path, name, before: old[name] ?? null, after: now[name] ?? null }));
}

function settingsInToml(text: string): unknown {
  return Object.fromEntries(Object.entries(tomlTable(text, 'tool') ?? {}).filter(([tool]) => CHECK_TOOL.test(tool)));
}

function settingsInIni(text: string): unknown {
  const sections = text.split(/^\[/m).filter((section) => CHECK_TOOL.test(section));
  return sections.map((section) => section.trim()).join();
}

/** Every word of a shell command that could be a path from the project's folder. */
export function pathsNamedIn(command: string): string[] {
  // Left to the parser, a comment would swallow the lines after it, and `${A:-b c}` would throw.
  const words = parse(command.replace(/[#$]/g, '\\$&')).filter((entry) => typeof entry === 'string');
  return words.flatMap((word) => word.split('=')).map((word) => posix.normalize(word));
}
