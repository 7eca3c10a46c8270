export function balances(entries) {
  const totals = new Map();
  for (const { account, cents } of entries) {
    const name = account.toLowerCase();
    totals.set(name, (totals.get(name) ?? 0) + cents);
  }
  return [...totals].sort(([a], [b]) => a.localeCompare(b));
}
