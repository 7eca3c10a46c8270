import { readFileSync } from 'node:fs';
import { balances } from './balance.js';
import { formatCents } from './money.js';
import { parseLedger } from './parse.js';

const file = process.argv[2];
if (!file) {
  throw new Error('Name a ledger file');
}

try {
  const entries = parseLedger(readFileSync(file, 'utf8'));
  for (const [account, cents] of balances(entries)) console.log(`${account} ${formatCents(cents)}`);
} catch (error) {
  console.error(`ledger: ${error.message}`);
  process.exitCode = 1;
}
