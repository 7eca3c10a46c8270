import assert from 'node:assert/strict';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configSchema } from '../config/schema.ts';
import { messageOf } from '../errors.ts';
import { DATA_FOLDER } from '../storage/project.ts';
import type { ChangeReport } from './change-report.ts';
import { sha256 } from './disk.ts';
import { planSchema } from './edit-plan.ts';
import { makeChange } from './make-change.ts';

const OLD = '\uFEFFhello\r\nworld\r\n';
const UNTOUCHED = { 'note.txt': OLD };

const write = (path: string) => ({ kind: 'write', path, content: 'new\n' });
const replace = (expectedSha256 = sha256(Buffer.from(OLD))) => ({
  kind: 'replace',
  path: 'note.txt',
  expectedSha256,
  oldText: 'world',
  newText: '$&',
});

interface TestCase {
  name: string;
  operations: unknown[];
  isDryRun?: boolean;
  gate?: string;
  status: ChangeReport['status'];
  says?: RegExp;
  /** All that the project holds afterwards; null is a folder. */
  leaves?: Record<string, string | null>;
}

const TEST_CASES: TestCase[] = [
  { name: 'dry run', operations: [replace(), write('new.txt')], isDryRun: true, status: 'planned' },
  { name: 'replace', operations: [replace()], status: 'applied', leaves: { 'note.txt': '\uFEFFhello\r\n$&\r\n' } },
  {
    name: 'new file',
    operations: [write('docs/new.txt')],
    status: 'applied',
    leaves: { ...UNTOUCHED, docs: null, 'docs/new.txt': 'new\n' },
  },
  { name: 'traversal', operations: [write('../escaped.txt')], status: 'failed', says: /inside the project/ },
  { name: 'secret', operations: [write('.env')], status: 'failed', says: /secret file/ },
  { name: 'hash mismatch', operations: [replace('0'.repeat(64))], status: 'failed', says: /hash mismatch/ },
  {
    name: 'rollback',
    operations: [replace(), write('docs/new.txt')],
    // Red only if the plan was really written.
    gate: 'test ! -f docs/new.txt',
    status: 'rolled-back',
    says: /Verification failed/,
  },
];

/** Puts real plans through `change`, each in a temporary project. `fault` is null for a case that passed. */
export async function* selfTest(): AsyncGenerator<{ name: string; fault: string | null }> {
  for (const testCase of TEST_CASES) {
    const base = realpathSync(mkdtempSync(join(tmpdir(), 'harness-self-test-')));
    const fault = await runTestCase(testCase, base).then(() => null, messageOf);
    rmSync(base, { recursive: true, force: true });
    yield { name: testCase.name, fault };
  }
}

async function runTestCase(testCase: TestCase, base: string): Promise<void> {
  const { operations, isDryRun, gate = 'exit 0', status, says = /^$/, leaves = UNTOUCHED } = testCase;
  const root = join(base, 'project');
  mkdirSync(root);
  writeFileSync(join(root, 'note.txt'), OLD);

  const report = await makeChange({
    project: { root, data: join(root, DATA_FOLDER), home: join(base, 'state') },
    config: configSchema.parse({ gates: [{ name: 'check', run: gate }] }),
    // The temporary folder may lie inside a repository, to which these files are new.
    flags: { allowDirty: true },
    planner: { name: 'self-test', plan: async () => planSchema.parse({ operations }) },
    decide: async () => !isDryRun,
    signal: new AbortController().signal,
    tell: () => {},
  });

  assert.match(report.diagnostics.join('\n'), says);
  assert.equal(report.status, status);
  assert.deepEqual(contentsOf(root), leaves);
  assert.ok(!existsSync(join(base, 'escaped.txt')), 'A file was written outside the project.');
}

function contentsOf(root: string): Record<string, string | null> {
  const paths = readdirSync(root, { recursive: true, encoding: 'utf8' });
  return Object.fromEntries(
    paths.map((path) => [path, statSync(join(root, path)).isFile() ? readFileSync(join(root, path), 'utf8') : null]),
  );
}
