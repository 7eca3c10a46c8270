// A criterion that Amy has shown to be false counts as unmet from then until the fix is on the target.

import type { Criterion, Disproof } from '../model/attempt.ts';
import type { Reply } from '../model/replies.ts';
import type { State } from '../model/state.ts';
import { isToBeFixed } from '../model/test-phase.ts';
import { oneLine } from '../text/printable.ts';
import type { ReceiptBook } from './stage.ts';

/** Says whether the receipt has that criterion, and `change` had something to change. */
function markCriterion(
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

/** What Amy's word does to the receipts of features that have landed. */
export function takeVerdicts(state: State, receipts: ReceiptBook, { confirmed, failures }: Reply<'amy'>): void {
  const keyOf = (name: string) => receipts.list().findLast(({ id, key }) => id === name || key === name)?.key ?? '';

  for (const { feature, index, evidence } of confirmed) {
    const key = keyOf(feature);
    markCriterion(receipts, { key, index }, ({ met, disproof }) =>
      met === null || disproof !== null ? { met: true, evidence, by: 'amy', doubt: null, disproof: null } : null,
    );
    state.disproofs = state.disproofs.filter((open) => open.key !== key || open.index !== index);
  }

  for (const { feature, index, title } of failures.filter(isToBeFixed)) {
    if (feature === null || index === null) continue;
    markDisproved(state, receipts, { key: keyOf(feature), index, failure: oneLine(title), fix: null });
  }
}
