import { toCents } from './money.js';

const ENTRY = /^(\d{4}-\d\d-\d\d)\s+(\S+)\s+(-?\d+(?:\.\d\d?)?)$/;

export function parseLedger(text) {
  return text.split('\n').flatMap((line, index) => {
    if (line.trim() === '') return [];
    const [, date, account, amount] = ENTRY.exec(line.trim()) ?? [];
    if (!date) throw new Error(`line ${index + 1} is not "date account amount"`);
    return [{ date, account, cents: toCents(amount) }];
  });
}
