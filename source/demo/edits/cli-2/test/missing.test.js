import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';

test('a missing file gets one line', () => {
  const { status, stderr } = spawnSync(process.execPath, ['src/cli.js', 'no.ledger'], { encoding: 'utf8' });
  assert.equal(status, 1);
  assert.equal(stderr.trim().split('\n').length, 1);
});
