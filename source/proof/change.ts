// Sorts a change into source and tests, and says which files make up each measurement.

import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import pLimit from 'p-limit';
import { type FileRole, roleOfFile, type TestCommands } from '../checks/file-roles.ts';
import { parseManifest, scriptsReachedFrom } from '../checks/toolchains/node.ts';
import { type Gate, runsTests } from '../model/gates.ts';
import { projectPath } from '../workspace/checkout.ts';
import { isInstalled } from '../workspace/generated-files.ts';
import type { Git } from '../workspace/git.ts';
import { ABSENT, type FileChange, LINK, openHistory, SUBMODULE } from '../workspace/history.ts';
import { pathsNamedIn } from '../workspace/weakened-checks.ts';
import {
  type Code,
  canParse,
  contentsOf,
  fingerprintOf,
  parseCode,
  type TestDefinition,
  withInlineTestsOf,
} from './code.ts';
import { declaresOtherEncoding, recoded } from './languages/python-encoding.ts';
import { withOldTestSettings } from './manifests.ts';
import { AT_BASE, type Versions, type WorkTree } from './work-tree.ts';

const MOST_READ_AT_ONCE = 32 * 2 ** 20;

export interface TouchedFile {
  /** From the project's folder. */
  path: string;
  role: FileRole;
  isAdded: boolean;
  isDeleted: boolean;
  /** Null where that version is absent or cannot be parsed. */
  old: Code | null;
  now: Code | null;
  /** For a manifest whose test settings changed: its new text with the old settings. */
  withOldSettings: string | null;
}

export interface FileTest extends TestDefinition {
  file: TouchedFile;
}

export interface Change {
  files: TouchedFile[];
  /** The files in which source code changed, beyond comments and layout. */
  sources: TouchedFile[];
  /** New or changed. A test that was only moved is neither. */
  newTests: FileTest[];
  /** The old versions of those that were changed or removed. */
  replacedTests: FileTest[];
  /** Whether a fixture, a helper, a table of cases or a test file that cannot be parsed is new or changed. */
  changesTestData: boolean;
  /** The test gates' commands, with the scripts that they reach. */
  testCommands: string;
}

const changesRead = new WeakMap<WorkTree, Map<string, Promise<Change>>>();

/** `prove` asks first while the gates run, so that the answer is there when they end. */
export function sortedChange(tree: WorkTree, gates: Gate[]): Promise<Change> {
  const known = changesRead.get(tree) ?? new Map<string, Promise<Change>>();
  const key = JSON.stringify(gates.filter(runsTests).map(({ run }) => run));
  const change = known.get(key) ?? sortFiles(tree, gates);
  changesRead.set(tree, known.set(key, change));
  return change;
}

async function sortFiles(tree: WorkTree, gates: Gate[]): Promise<Change> {
  const history = openHistory(tree.git, { home: '', signs: false });
  const [changes, commands] = await Promise.all([
    history.changes(tree.base, tree.candidate),
    testCommandsOf(tree, gates),
  ]);
  const plain = changes.filter(
    ({ path, before, after }) => ![before.mode, after.mode].includes(SUBMODULE) && !isInstalled(`${path}/`),
  );
  const sides = plain.flatMap(({ path, before, after }) => (canParse(path) ? [before, after] : []));
  const blobs = await readBlobs(
    tree.git,
    sides.flatMap(({ mode, id }) => (mode === ABSENT ? [] : id)),
  );

  async function textOf(path: string, side: FileChange['after']): Promise<string> {
    const text =
      blobs
        .get(side.id)
        ?.toString()
        .replace(/\r?\n$/, '') ?? (await history.textOf(side));
    if (!path.endsWith('.py') || !declaresOtherEncoding(text)) return text;
    const encoded = await tree.git.run(['cat-file', 'blob', side.id], { encoding: 'base64' });
    return recoded(Buffer.from(encoded, 'base64')) ?? text;
  }

  async function read({ path: fromTop, before, after }: FileChange): Promise<TouchedFile> {
    const path = projectPath(tree, fromTop);
    const mayBeScript = posix.extname(path) === '';
    const isRead = canParse(path) || mayBeScript || roleOfFile(path, null, commands) === 'manifest';
    const [oldText, text] = await Promise.all(
      [before, after].map((side) => (isRead && ![ABSENT, LINK].includes(side.mode) ? textOf(path, side) : undefined)),
    );
    const [old = null, now = null] = [oldText, text].map((one) =>
      one === undefined ? null : parseCode(path, `${one}\n`),
    );
    const named = roleOfFile(path, contentsOf(now ?? old), commands);
    const isScript = mayBeScript && (text ?? oldText)?.startsWith('#!') && !/(^|\/)\.\w/.test(path);
    const role = named === 'other' && isScript ? 'source' : named;
    const hasSettings = role === 'manifest' && oldText !== undefined && text !== undefined;
    const withOldSettings = hasSettings ? withOldTestSettings(path, oldText, text, commands.text) : null;
    return { path, role, isAdded: before.mode === ABSENT, isDeleted: after.mode === ABSENT, old, now, withOldSettings };
  }
  const files = await pLimit(4).map(plain, read);

  const [oldTests, tests] = [testsIn(files, 'old'), testsIn(files, 'now')];
  return {
    files,
    sources: files.filter(changesSource),
    newTests: lacking(tests, oldTests),
    replacedTests: lacking(oldTests, tests),
    changesTestData: files.some(changesTestData),
    testCommands: commands.text,
  };
}

/** One process reads them all. Those that lie past the limit are left out. */
async function readBlobs(git: Git, ids: string[]): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;
  const options = { input: `${ids.join('\n')}\n`, encoding: 'base64', limit: MOST_READ_AT_ONCE } as const;
  let rest = Buffer.from(await git.run(['cat-file', '--batch'], options), 'base64');
  for (const id of ids) {
    const start = rest.indexOf('\n') + 1;
    const end = start + Number(/ blob (\d+)\n/.exec(rest.toString('utf8', 0, start))?.[1]);
    if (!(end < rest.length)) break;
    blobs.set(id, rest.subarray(start, end));
    rest = rest.subarray(end + 1);
  }
  return blobs;
}

async function testCommandsOf({ git, base, prefix, directory }: WorkTree, gates: Gate[]): Promise<TestCommands> {
  const commands = gates.filter(runsTests).map(({ run }) => run);
  const manifest = join(directory, 'package.json');
  const manifests = existsSync(manifest)
    ? [
        (await git.attempt(['cat-file', 'blob', `${base}:${prefix}package.json`])).stdout,
        readFileSync(manifest, 'utf8'),
      ]
    : [];
  const reached = manifests.flatMap((text) => {
    const { scripts } = parseManifest(text);
    return scriptsReachedFrom(commands.join(' ; '), scripts).map((name) => scripts[name]);
  });
  const text = [...commands, ...reached].join(' ; ');
  return { text, paths: pathsNamedIn(text) };
}

export function testsIn(files: TouchedFile[], version: 'old' | 'now'): FileTest[] {
  return files.flatMap((file) =>
    definitionsIn(file, version).flatMap((test) => (test.isSuite ? [] : { ...test, file })),
  );
}

/** In source, a function that is called `test_connection` is no test. */
function definitionsIn(file: TouchedFile, version: 'old' | 'now'): TestDefinition[] {
  const { tests = [], inlineTests = [] } = file[version] ?? {};
  if (file.role !== 'source') return file.role === 'test' ? tests : [];
  return tests.filter(
    ({ range, isDocTest }) => isDocTest || inlineTests.some(({ from, to }) => from <= range.from && range.to <= to),
  );
}

export function lacking(tests: FileTest[], others: FileTest[]): FileTest[] {
  const known = new Set(others.map(({ fingerprint }) => fingerprint));
  return tests.filter(({ fingerprint }) => !known.has(fingerprint));
}

function changesSource({ role, old, now, isAdded, isDeleted }: TouchedFile): boolean {
  if (role !== 'source') return false;
  if ((!old && !isAdded) || (!now && !isDeleted)) return true;
  const [before, after] = [old, now].map((code) => (code ? fingerprintOf(code, code.inlineTests) : ''));
  return before !== after;
}

/** The tokens of a version's test code, less its imports and the given tests. */
function testCodeOf(file: TouchedFile, version: 'old' | 'now', without: TestDefinition[]): string {
  const code = file[version];
  if (!code) return '';
  const left = [...code.imports, ...without.map(({ range }) => range)];
  const parts = file.role === 'source' ? code.inlineTests : [code.root];
  return parts
    .map((part) => fingerprintOf(code, left, part))
    .filter(Boolean)
    .join(' ');
}

function changesTestData(file: TouchedFile): boolean {
  if (file.isDeleted || (file.role !== 'test' && file.role !== 'source')) return false;
  if (!file.now) return file.role === 'test';
  const [before, after] = (['old', 'now'] as const).map((version) => {
    const tests = definitionsIn(file, version).filter(({ isSuite }) => !isSuite);
    return testCodeOf(file, version, tests);
  });
  return before !== after;
}

/** Whether the change does more to this file than add tests to it. */
export function editsOldTests(file: TouchedFile): boolean {
  const { role, old, now, isAdded, isDeleted } = file;
  if (role === 'settings' || file.withOldSettings !== null) return true;
  if (role !== 'test' && role !== 'source') return false;
  const known = new Set(definitionsIn(file, 'old').map(({ name, fingerprint }) => name ?? fingerprint));
  const added = definitionsIn(file, 'now').filter(({ name, fingerprint }) => !known.has(name ?? fingerprint));
  // One `test.only`, or Go's `TestMain`, can keep all the others from running.
  if (added.some(({ fingerprint }) => /^(\w+ \. only|f(it|describe)) |\bonly : true/.test(fingerprint))) return true;
  if (isAdded && now?.text.includes('\nfunc TestMain(')) return true;
  if (isAdded || (role === 'source' && (isDeleted || !old || !now))) return false;
  if (!old || !now) return true;
  const imports = now.imports.map(now.textOf).join('\n');
  const importedNames = old.imports.flatMap((range) => old.textOf(range).match(/[\w./@:-]+/g) ?? []);
  return (
    importedNames.some((name) => role === 'test' && !imports.includes(name)) ||
    testCodeOf(file, 'old', []) !== testCodeOf(file, 'now', added)
  );
}

/** The new tests on the old source. Manifests stay new, since their dependencies are the ones installed. */
export function oldSourceVersions({ files }: Change): Versions {
  return files.flatMap(({ path, role, old, now, isAdded }): Versions => {
    if (role !== 'source' && role !== 'other') return [];
    if (role === 'source' && old && now && old.inlineTests.length + now.inlineTests.length > 0)
      return [[path, withInlineTestsOf(old, now)]];
    return [[path, isAdded ? null : AT_BASE]];
  });
}

/** The old tests, run the old way, on the new source. */
export function oldTestVersions({ files }: Change): Versions {
  return files.flatMap(({ path, role, old, now, isAdded, withOldSettings }): Versions => {
    if (withOldSettings !== null) return [[path, withOldSettings]];
    if (role === 'test' || role === 'settings') {
      // New source may declare a module of tests, and would not compile without its file.
      const isDeclared = /(^|\/)src\/.*\.rs$/.test(path);
      return isAdded && isDeclared ? [] : [[path, isAdded ? null : AT_BASE]];
    }
    const hasInlineTests = role === 'source' && old && now && old.inlineTests.length + now.inlineTests.length > 0;
    return hasInlineTests ? [[path, withInlineTestsOf(now, old)]] : [];
  });
}
