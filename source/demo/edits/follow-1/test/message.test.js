import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';

test('the message names the missing file', () => {
  const { stderr } = spawnSync(process.execPath, ['src/cli.js', 'no.ledger'], { encoding: 'utf8' });
  assert.match(stderr, /^ledger: .*no\.ledger/);
});

test('with no file, it asks for one', () => {
  const { stderr } = spawnSync(process.execPath, ['src/cli.js'], { encoding: 'utf8' });
  assert.match(stderr, /Name a ledger file/);
});
