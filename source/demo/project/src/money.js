export const toCents = (amount) => Math.round(Number(amount) * 100);
export const formatCents = (cents) => (cents / 100).toFixed(2);
