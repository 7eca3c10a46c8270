import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';

test('the message names the missing file', () => {
  const { stderr } = spawnSync(process.execPath, ['src/cli.js', 'no.ledger'], { encoding: 'utf8' });
  assert.match(stderr, /^ledger: .*no\.ledger/);
});
