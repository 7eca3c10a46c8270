// A criterion that Amy has shown to be false counts as unmet from then until the fix is on the target.

import type { Criterion, Disproof } from '../model/attempt.ts';
import type { State } from '../model/state.ts';
import type { ReceiptBook } from './stage.ts';

/** Says whether the receipt has that criterion, and `change` had something to change. */
export function markCriterion(
  receipts: ReceiptBook,
  { key, index }: Pick<Disproof, 'key' | 'index'>,
  change: (criterion: Criterion) => Partial<Criterion> | null,
): boolean {
  const receipt = receipts.get(key);
  const criterion = receipt?.review?.criteria[index - 1];
  const changes = criterion && change(criterion);
  if (!receipt?.review || !changes) return false;
  const criteria = receipt.review.criteria.with(index - 1, { ...criterion, ...changes });
  receipts.put({ ...receipt, review: { ...receipt.review, criteria } });
  return true;
}

export function markDisproved(state: State, receipts: ReceiptBook, disproof: Disproof): void {
  if (!markCriterion(receipts, disproof, () => ({ disproof: disproof.failure }))) return;
  const { key, index, failure } = disproof;
  const others = state.disproofs.filter((open) => open.key !== key || open.index !== index || open.failure !== failure);
  state.disproofs = [...others, { ...disproof }];
}

/** Call it when the feature `fix` lands. Returns what it has answered. */
export function markFixed(state: State, receipts: ReceiptBook, fix: string): Disproof[] {
  const answered = state.disproofs.filter((open) => open.fix === fix);
  if (answered.length > 0) state.disproofs = state.disproofs.filter((open) => open.fix !== fix);
  for (const { key, index } of answered) {
    const other = state.disproofs.find((open) => open.key === key && open.index === index);
    markCriterion(receipts, { key, index }, () => ({ disproof: other?.failure ?? null }));
  }
  return answered;
}
