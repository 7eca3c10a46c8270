export function balances(entries) {
  const totals = new Map();
  for (const { account, cents } of entries) totals.set(account, (totals.get(account) ?? 0) + cents);
  return [...totals].sort(([a], [b]) => a.localeCompare(b));
}
