// Faults that no agent can fix, and tests that are red before any work.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

const CODE = { 'main.js': '' };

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

test('the trial runs beside planning, and what it finds holds only Lucy', async () => {
  const run = 'touch "$HOME/../tried"; until [ -e "$HOME/../asked" ]; do sleep 0.1; done; cargo test';
  const place = simulate({
    features: [],
    files: CODE,
    config: { gates: [{ name: 'test', run }] },
    script: { robin: (_, { mark, until }) => mark('asked') ?? until('tried') },
  });
  await expectOneProblem(place, 'cargo was not found', 'run', 'Export');
  expect(place.features()).toHaveLength(3);
  expect(place.turns('lucy')).toEqual([]);
});

test('a program that Lucy began to call is hers to fix, and one that vanished is not', async () => {
  const place = simulate({
    features: ['a', 'b', 'c'],
    files: { 'check.sh': 'checker\n' },
    config: { gates: [{ name: 'check', run: 'sh check.sh' }] },
    script: {
      lucy({ feature, round }, { write, sh, folder }) {
        if (feature === 'a') write('check.sh', round === 1 ? 'checker\nimagined\n' : 'checker\n');
        else sh(`rm ${folder}/bin/checker`);
      },
    },
  });
  addProgram(place, join(place.bin, 'checker'), 'true');
  await expectOneProblem(place, 'checker was not found', 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'lucy a 2', 'peter a 2', 'lucy b 1']);
});

const SHOP = {
  'package.json': { scripts: { test: 'node --test' } },
  'add.js': 'exports.add = (a, b) => a + b;\n',
  'add.test.js': `const { test } = require('node:test'), assert = require('node:assert');
test('adds', () => assert.equal(require('./add').add(1, 2), 3));
test('needs the staging database', () => assert.ok(process.env.STAGING_DB));\n`,
};
const redShop = (config = {}, script = {}) =>
  simulate({ features: ['a', 'b'], files: SHOP, script, config: { gates: undefined, setup: '', ...config } });

test('by default the failing tests are named, and skip accepts them', async () => {
  const place = redShop();
  await place.expectExit(3, 'code');
  expect(opened(place)[0].checkpoint.detail).toContain('needs the staging database');
  await place.expectExit(0, 'skip');
  await place.expectExit(0, 'resume');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'lucy b 1', 'peter b 1']);
});

test('unattended, one feature tries to fix them, and accepting them then costs it no further turn', async () => {
  const place = redShop({ rounds: { code: 2 }, parallel: 2 });
  await expectOneProblem(place, 'Lucy could not fix what was red before any work', 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'lucy a 2']);
  await place.expectExit(0, 'skip');
  await place.expectExit(0, 'resume');
  expect(place.landed().sort()).toEqual(['a', 'b']);
  expect(place.turns('lucy')).toHaveLength(3);
});

test('if Lucy gives up on them, the next feature is not asked', async () => {
  const place = redShop({ known_failures: 'fix' }, { lucy: () => ({ outcome: 'blocked', summary: 'No database' }) });
  await expectOneProblem(place, 'Lucy could not fix what was red before any work', 'code');
  expect(place.calls()).toEqual(['lucy a 1']);
});
