// Faults that no agent can fix, and tests that are red before any work.
import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

function addProgram(place, file, script) {
  place.write({ [file]: `#!/bin/sh\n${script}\n` });
  chmodSync(place.path(file), 0o755);
}

const opened = (place) => place.journal().filter(({ type }) => type === 'checkpoint_opened');

async function expectOneProblem(place, title, ...command) {
  await place.expectExit(3, ...command, '--no-checkpoint');
  expect((await place.status()).checkpoint).toMatchObject({ kind: 'problem', title });
  expect(opened(place).filter(({ checkpoint }) => checkpoint.title === title)).toHaveLength(1);
}

test('a missing package manager costs no turn, doctor says so too, and resume goes on once it is there', async () => {
  const files = { 'package.json': { scripts: { test: 'true' } }, 'pnpm-lock.yaml': '' };
  const place = project({ features: ['a', 'b'], files, config: null });
  const { stdout } = await place.expectExit(1, 'doctor', '--no-call');
  expect(stdout).toMatch(/^fail +trial +pnpm was not found\. .*npm install --global pnpm/m);
  await place.expectExit(0, 'doctor', '--no-call', '--quick');

  await expectOneProblem(place, 'pnpm was not found', 'code');
  expect(place.turns()).toEqual([]);
  addProgram(place, join(place.bin, 'pnpm'), 'true');
  await place.expectExit(0, 'resume');
  expect(place.landed()).toEqual(['a', 'b']);
});

test('a key that is locked, before the run or in the middle of it, costs no round', async () => {
  const place = project({
    features: ['a', 'b', 'c'],
    script: { lucy: ({ feature }, { sh }) => void (feature === 'b' && sh('touch ~/locked')) },
  });
  const signs = 'echo "[GNUPG:] BEGIN\n[GNUPG:] SIG_CREATED " >&2; echo signature';
  addProgram(place, join(place.bin, 'signer'), `cat > /dev/null; [ ! -e ~/locked ] || exit 2; ${signs}`);
  place.git('config', 'commit.gpgSign', 'true');
  place.git('config', 'gpg.program', 'signer');
  place.write({ '../home/locked': '' });
  await expectOneProblem(place, 'Git cannot sign a commit', 'code');
  expect(place.turns()).toEqual([]);

  rmSync(place.path('../home/locked'));
  await place.expectExit(0, 'approve');
  await place.expectExit(3, 'resume');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'lucy b 1']);
  rmSync(place.path('../home/locked'));
  await place.expectExit(0, 'resume');
  expect(place.turns('lucy')).toHaveLength(3);
  expect(place.landed()).toEqual(['a', 'b', 'c']);
});

test('a registry that dies in the middle of a run is one checkpoint', async () => {
  const install = 'npm install --registry http://127.0.0.1:1 --fetch-retries 0 --no-package-lock --no-audit';
  const place = project({
    features: ['a', 'b'],
    files: { 'package.json': {}, '.gitignore': 'node_modules\n' },
    config: { setup: install },
    script: { lucy: (_, { write }) => write('package.json', '{"dependencies":{"left-pad":"1"}}') },
  });
  await expectOneProblem(place, 'Dependencies cannot be fetched', 'code');
  expect(place.calls()).toEqual(['lucy a 1']);
});

test('a message is reworded until the hook takes it, and a rule that none meets costs no turn', async () => {
  const place = project({ features: [{ id: 'a', title: 'API keys expire.' }] });
  addProgram(place, '.git/hooks/commit-msg', 'grep -q "^SHOP-[0-9]" "$1"');
  await expectOneProblem(place, 'A hook refuses the commit message', 'code');
  expect(place.turns()).toEqual([]);

  addProgram(place, '.git/hooks/commit-msg', 'grep -q "^feat: [a-z].*[^.]$" "$1"');
  await place.expectExit(0, 'resume');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
  expect(place.git('log', '--format=%s', '--grep=^Feature: a')).toBe('feat: api keys expire');
});

const SHOP = {
  'package.json': { scripts: { test: 'node --test' } },
  'add.js': 'exports.add = (a, b) => a + b;\n',
  'add.test.js': `const { test } = require('node:test'), assert = require('node:assert');
test('adds', () => assert.equal(require('./add').add(1, 2), 3));
test('needs the staging database', () => assert.ok(process.env.STAGING_DB));\n`,
};
const redShop = (config = {}, script = {}) =>
  project({ features: ['a', 'b'], files: SHOP, script, config: { gates: undefined, setup: '', ...config } });

test('accepted failures are on the receipt and out of the proof, and a new failure still counts', async () => {
  const lucy = ({ feature, round }, { write }) => {
    if (feature !== 'a') return;
    write('add.js', `exports.add = (a, b) => a ${round === 1 ? '-' : '+'} b;\nexports.double = (a) => a * 2;\n`);
    const check = "require('node:assert').equal(require('./add').double(3), 6)";
    write('double.test.js', `require('node:test')('doubles', () => ${check});\n`);
  };
  const place = redShop({ known_failures: 'accept' }, { lucy });
  expect((await place.expectExit(0, 'doctor', '--no-call')).stdout).toMatch(/^warn +trial[\s\S]*staging database/m);
  await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'lucy a 2', 'peter a 2', 'lucy b 1', 'peter b 1']);
  expect(place.turns('lucy')[1].prompt).toContain('do not count: "needs the staging database"');
  const { measured, proof } = await place.receipt('a');
  expect(proof).toMatchObject({ grade: 'proven', old_tests_broken: [] });
  expect(measured).toMatchObject({
    gates: [{ passed: true, exit_code: 1 }],
    accepted_failures: [{ gate: 'test', name: 'needs the staging database' }],
  });
  expect((await place.harness('report', 'b')).stdout).toContain('needs the staging database');
});

test('files that look secret land if they are in git already, or under policy.allow', async () => {
  const place = project({
    files: { '.env.test': 'A=1\n' },
    config: { policy: { allow: ['fixtures/*.pem'] } },
    script: {
      lucy: ({ round }, { sh }) =>
        void sh(round === 1 ? 'echo B=2 >> .env.test; mkdir fixtures; touch fixtures/a.pem .env' : 'rm .env'),
    },
  });
  await place.expectExit(0, 'code');
  expect(place.turns('lucy')[1].prompt.match(/\S+(?= is a secret file)/g)).toEqual(['.env']);
  expect(place.git('show', '--name-only', '--format=', ':/Feature: a')).toMatch(/\.env\.test[\s\S]*fixtures\/a\.pem/);
});

test('an old git and merge.verifySignatures are said before any turn, and so is a branch that is behind', async () => {
  const place = project();
  place.git('config', 'merge.verifySignatures', 'true');
  expect((await place.expectExit(2, 'code')).stderr).toContain('merge.verifySignatures is on');
  place.git('config', 'merge.verifySignatures', 'false');

  addProgram(place, '../old/git', 'echo git version 2.26.2');
  place.env.PATH = `${place.path('../old')}:${place.bin}`;
  expect((await place.expectExit(2, 'code')).stderr).toContain('This is git 2.26.2');
  place.env.PATH = place.bin;
  expect(place.turns()).toEqual([]);

  place.git('branch', 'ahead', place.git('commit-tree', '-p', 'HEAD', '-m', 'Theirs', 'HEAD^{tree}'));
  place.git('branch', '--set-upstream-to', 'ahead');
  expect((await place.expectExit(0, 'code')).stderr).toContain('main is 1 commit behind ahead');
});
