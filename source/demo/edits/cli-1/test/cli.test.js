import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

test('each account gets a line', () => {
  const folder = mkdtempSync(join(tmpdir(), 'ledger-'));
  writeFileSync(join(folder, 'a.ledger'), '2026-01-02 rent -9\n2026-01-03 food -1.5\n');
  const { stdout } = spawnSync(process.execPath, ['src/cli.js', join(folder, 'a.ledger')], { encoding: 'utf8' });
  rmSync(folder, { recursive: true });
  assert.equal(stdout, 'food -1.50\nrent -9.00\n');
});
