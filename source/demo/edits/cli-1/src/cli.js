import { readFileSync } from 'node:fs';
import { balances } from './balance.js';
import { formatCents } from './money.js';
import { parseLedger } from './parse.js';

const entries = parseLedger(readFileSync(process.argv[2], 'utf8'));
for (const [account, cents] of balances(entries)) console.log(`${account} ${formatCents(cents)}`);
