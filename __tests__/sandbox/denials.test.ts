import { join } from 'node:path';
import { expect, test } from 'vitest';
import { explainDenial } from '../../source/checks/obstacles.ts';
import { findDenial } from '../../source/sandbox/denials.ts';
import { scratch } from '../support/scratch.ts';

/** In the output, `~` stands for HOME and `@` for a folder beside it. */
function denialIn(output: string, isConfined = true) {
  const { base, home, root } = scratch({
    '../home/.gitconfig': '',
    '../home/.tool/old': '',
    '../home/.ssh/key': '',
    '../home/.cargo/bin/cargo': '',
    '../home/.config/other/settings': '',
    '../home/my data/old': '',
    '../data/old': '',
  });
  const own = { HOME: home, PATH: join(home, '.cargo/bin'), XDG_RUNTIME_DIR: join(base, 'run'), GH_TOKEN: 'decoy' };
  const rules = { write: [root], read: [], hide: [join(home, '.ssh')], ports: null };
  const text = output.replaceAll('~/', `${home}/`).replaceAll('@/', `${base}/`);
  const denial = findDenial(text, { rules: isConfined ? rules : null, own, given: { HOME: home } });
  return denial && { ...denial, grant: denial.grant?.replace(base, '@') ?? null };
}

test.each([
  ['bash: line 1: ~/.tool/x: Permission denied', '~/.tool'],
  ["cp: cannot create regular file '~/.tool/a.c': Permission denied", '~/.tool'],
  ["rm: cannot remove '~/.tool/old': Permission denied", '~/.tool'],
  ['mktemp: failed to create directory via template ‘~/.tool/tmp.XXXXXXXXXX’: Permission denied', '~/.tool'],
  ["EACCES: permission denied, open '~/.tool/connect/exec/b'", '~/.tool'],
  ['go install a: copying @/project/a.out: open ~/.tool/a: permission denied', '~/.tool'],
  ['  file INSTALL cannot copy file "@/project/a.c" to\n  "~/.tool/a.c": Permission denied.', '~/.tool'],
  ['error: Permission denied (os error 13) at path "~/.tool/td2ulHq"', '~/.tool'],
  ['error: failed to open: ~/.tool/a.toml\n\nCaused by:\n  Permission denied (os error 13)', '~/.tool'],
  ['  cause: failed to create directory `~/.tool/v`: Permission denied (os error 13)', '~/.tool'],
  ["error : Access to the path '~/.tool/obj' is denied. [@/project/a.sln]", '~/.tool'],
  ['mkdir: cannot create directory ‘~/.config/t’: Permission denied', '~/.config/t'],
  ["error Error: EACCES: permission denied, mkdir '~/.config/yarn'", '~/.config/yarn'],
  ['  File "<frozen os>", line 225, in makedirs\nPermissionError: [Errno 13] Permission denied: \'~/.new\'', '~/.new'],
  ['error: I/O error in runtime dir `@/run/just`: Permission denied (os error 13)', '@/run/just'],
  ["Error: EACCES: permission denied, mkdir '~/.cargo/own'", '~/.cargo/own'],
  ["Error: EACCES: permission denied, open '~/my data/new'", '~/my data'],
  ['/bin/sh: 1: cannot create @/data/new: Permission denied', '@/data'],
  ['fatal: cannot mkdir @/data/new: Permission denied', '@/data/new'],
  ["Error: EACCES: permission denied, mkdtemp '@/data/run-XXXXXX'", '@/data'],
  ["Error: EACCES: permission denied, mkdir '/tmp/fixed-name-of-a-test'", '/tmp'],
  ['/bin/sh: 1: cannot create ~/.gitconfig: Permission denied', '~/.gitconfig'],
])('a refused write is offered the folder that ends it: %s', (output, grant) => {
  expect(denialIn(output)).toEqual({ kind: 'write', subject: expect.any(String), grant });
});

test.each([
  'error: could not lock config file ~/.gitconfig: Permission denied',
  "rm: cannot remove '~/.gitconfig': Permission denied",
  "Error: EACCES: permission denied, open '~/.toolrc.2748190354'",
])('HOME itself is never offered: %s', (output) => {
  expect(denialIn(output)).toMatchObject({ kind: 'write', grant: null });
});

test('a file that is missing from HOME has to be made before it can be granted', () => {
  const denial = denialIn('/bin/sh: 1: cannot create ~/.toolrc: Permission denied');
  expect(denial && explainDenial('test', denial)).toBe(
    'The sandbox keeps test from writing to ~/.toolrc. If it should, create that file and add this to harness.yaml: access: { write: [~/.toolrc] }',
  );
});

test.each([
  ['cat: ~/.ssh/key: Permission denied', { kind: 'read', subject: '~/.ssh/key', grant: '~/.ssh/key' }],
  ['sh: 1: GH_TOKEN: parameter not set', { kind: 'env', subject: 'GH_TOKEN', grant: 'GH_TOKEN' }],
  [
    'sudo: The "no new privileges" flag is set, which prevents sudo from running as root.',
    { kind: 'program', subject: 'sudo', grant: null },
  ],
])('a login, a token or a program is named: %s', (output, denial) => {
  expect(denialIn(output)).toEqual(denial);
});

test.each([
  "(process:6592): dconf-CRITICAL **: 14:50:47.832: unable to create directory '@/run/dconf': Permission denied.  dconf will not work properly.",
  "npm warn cleanup Error: EACCES: permission denied, rmdir '~/.tool'",
  "@/project/a.py:3: UserWarning: [Errno 13] Permission denied: '~/.tool/x'",
  'go: writing stat cache: open ~/.tool/v1.info1.tmp: permission denied',
  '/bin/sh: 1: @/project/script.sh: Permission denied',
  'Error: spawn ~/.tool/old EACCES',
  'Error: connect EACCES @/data/server.sock',
  'AssertionError: expected 200 to be 403 (permission denied)',
])('the sandbox is not blamed for: %s', (output) => {
  expect(denialIn(`${output}\n1 failing`)).toBeNull();
});

test('a program that was not confined is refused no path by the sandbox', () => {
  expect(denialIn('bash: line 1: ~/.tool/x: Permission denied', false)).toBeNull();
});
