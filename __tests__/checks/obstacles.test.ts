import { expect, test } from 'vitest';
import { findObstacle } from '../../source/checks/obstacles.ts';
import { excuse } from '../../source/model/trial.ts';
import { machineProblem } from '../../source/workspace/preflight.ts';

const titleOf = (name, output, more = {}) => findObstacle({ name, run: 'x', output, ...more })?.title ?? null;

test.each([
  ['setup', '/bin/sh: 1: pnpm: not found', 'pnpm was not found'],
  ['test', 'bash: line 3: just: command not found', 'just was not found'],
  ['test', 'make: go: No such file or directory\nmake: *** [Makefile:2: test] Error 127', 'go was not found'],
  ['commit', '/usr/bin/env: ‘ruby’: No such file or directory', 'ruby was not found'],
  ['lint', 'error: no such command: `clippy`', 'clippy was not found'],
  ['test', '/usr/bin/python3: No module named pytest', 'pytest was not found'],
  ['setup', 'npm error code ENOSPC', 'The disk is full'],
  ['commit', "fatal: unable to access 'https://a.test/': Could not resolve host", 'Dependencies cannot be fetched'],
  [
    'setup',
    'npm error gyp ERR! stack FetchError: request to https://nodejs.org/v20/node-v20-headers.tar.gz failed: ENOTFOUND',
    "A native module cannot get Node's headers",
  ],
  ['setup', 'npm error gyp ERR! stack Error: not found: make', 'A native module cannot be built here'],
  ['setup', 'npm error code E503', 'Dependencies cannot be fetched'],
  ['setup', 'curl: (6) Could not resolve host: example.test', 'Dependencies cannot be fetched'],
  ['build', 'a.go:3:8: Get "https://proxy.test/a/@v/v1.zip": dial tcp: no such host', 'Dependencies cannot be fetched'],
  [
    'commit',
    'error: Load key "id": incorrect passphrase\nfatal: failed to write commit object',
    'Git cannot sign a commit',
  ],
  ['setup', 'npm error code E404\nnpm error 404 Not Found - GET https://registry.test/imagined', null],
  ['test', 'Error: connect ECONNREFUSED 127.0.0.1:3000', null],
  ['test', 'sh: 1: ./scripts/check: not found', null],
  ['test', "ModuleNotFoundError: No module named 'shop'", null],
])('%s printing %j', (name, output, title) => {
  expect(titleOf(name, output, { builtIn: ['setup', 'commit'].find((own) => own === name) })).toBe(title);
});

test("a user's gate is a gate, whatever its name", () => {
  expect(titleOf('setup', 'Error: connect ECONNREFUSED 127.0.0.1:3000')).toBeNull();
  expect(titleOf('commit', 'fatal: failed to write commit object')).toBeNull();
  const denial = { kind: 'program', subject: 'sudo', grant: null };
  expect(findObstacle({ name: 'setup', run: 'x', output: '', denial })?.detail).toContain('give the gate setup');
});

test('what a failing test prints is no obstacle', () => {
  expect(titleOf('test', 'expected ENOSPC', { failingTests: [{ name: 'a full disk', file: null }] })).toBeNull();
});

test('accepted failures excuse a gate only if the runner saw every test through', () => {
  const known = { name: 'old', file: 'a.js' };
  const passes = (more) =>
    excuse({ name: 'test', passed: false, exitCode: 1, output: '', failingTests: [known], ...more }, [
      { gate: 'test', ...known },
    ]).passed;
  expect(passes({})).toBe(true);
  expect(passes({ stoppedEarly: true })).toBe(false);
  expect(passes({ exitCode: null })).toBe(false);
  expect(passes({ failingTests: [] })).toBe(false);
  expect(passes({ failingTests: [known, { name: 'old', file: 'b.js' }] })).toBe(false);
});

test('native Windows is pointed to WSL', async () => {
  expect(await machineProblem('.', 'win32')).toContain('WSL');
});
