import type { Feature } from '../model/board.ts';

/** Whether an open feature has been ticked off, put on hold, reworded or removed. */
export function isEased(before: Feature[], after: Feature[]): boolean {
  const isOwed = ({ status, held }: Feature) => status !== 'completed' && !held;
  const owed = new Map(after.filter(isOwed).map(({ key, fingerprint }) => [key, fingerprint]));
  return before.filter(isOwed).some(({ key, fingerprint }) => owed.get(key) !== fingerprint);
}
